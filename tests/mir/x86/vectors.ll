; A mask keeps the width of its comparison, a short vector stays in a register, and a splat, a
; shuffle and a reduction never go lane by lane.
; run: x86_64 -stop-after=instruction-select

define i16 @find(ptr %group, i8 %byte) {
  %bytes = load <16 x i8>, ptr %group, align 1
  %one = insertelement <16 x i8> poison, i8 %byte, i32 0
  %all = shufflevector <16 x i8> %one, <16 x i8> poison, <16 x i32> zeroinitializer
  %equal = icmp eq <16 x i8> %bytes, %all
  %bits = bitcast <16 x i1> %equal to i16
  ret i16 %bits
}

define void @choose(ptr %both, ptr %other) {
  %a = load <4 x i8>, ptr %both
  %b = load <4 x i8>, ptr %other
  %less = icmp slt <4 x i8> %a, %b
  %zero = icmp eq <4 x i8> %a, zeroinitializer
  %either = or <4 x i1> %less, %zero
  %chosen = select <4 x i1> %either, <4 x i8> %b, <4 x i8> %a
  store <4 x i8> %chosen, ptr %both
  ret void
}

define i32 @dot(ptr %first, ptr %second) {
  %a = load <4 x i16>, ptr %first
  %b = load <4 x i16>, ptr %second
  %wide_a = sext <4 x i16> %a to <4 x i32>
  %wide_b = sext <4 x i16> %b to <4 x i32>
  %products = mul <4 x i32> %wide_a, %wide_b
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %products)
  ret i32 %sum
}

define <16 x i8> @high_bytes(<8 x i16> %a, <8 x i16> %b) {
  %both = shufflevector <8 x i16> %a, <8 x i16> %b, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %high = lshr <16 x i16> %both, splat (i16 8)
  %bytes = trunc <16 x i16> %high to <16 x i8>
  ret <16 x i8> %bytes
}
