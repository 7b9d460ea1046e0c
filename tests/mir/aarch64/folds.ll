; run: aarch64 -filetype=asm

@counter = dso_local global [4 x i32] zeroinitializer

define i64 @address_modes(ptr %base, i32 %narrow, i64 %wide) nounwind {
  %index = sext i32 %narrow to i64
  %element = getelementptr i32, ptr %base, i64 %index
  %value = load i32, ptr %element
  store i32 %value, ptr getelementptr (i32, ptr @counter, i64 2)
  %before = getelementptr i8, ptr %base, i64 -3
  store i16 0, ptr %before
  %word = getelementptr i64, ptr %base, i64 %wide
  %result = load i64, ptr %word
  ret i64 %result
}

define i32 @immediates(i32 %a, i32 %b) nounwind {
  %masked = and i32 %a, 16711935
  %paged = add i32 %masked, -8192
  %shifted = lshr i32 %b, 7
  %field = and i32 %shifted, 31
  %product = mul i32 %field, %b
  %sum = add i32 %paged, %product
  %below = icmp slt i32 %a, -5
  %result = select i1 %below, i32 %sum, i32 1
  ret i32 %result
}

define <4 x float> @lanes(<4 x float> %a, <4 x float> %b, i64 %bits) nounwind {
  %bit = and i64 %bits, 1099511627776
  %clear = icmp eq i64 %bit, 0
  br i1 %clear, label %plain, label %fused
plain:
  %sum = fadd <4 x float> %a, %b
  ret <4 x float> %sum
fused:
  %result = call <4 x float> @llvm.fma.v4f32(<4 x float> %b, <4 x float> %b, <4 x float> %a)
  ret <4 x float> %result
}
