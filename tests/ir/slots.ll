; run: x86_64 -stop-after=optimize-ir
; run: mips -stop-after=optimize-ir
declare void @escape(ptr)

define i32 @joined(i1 %c, i32 %x) {
  %v = alloca i32
  store i32 %x, ptr %v
  br i1 %c, label %then, label %join
then:
  call void @escape(ptr null)
  store i32 7, ptr %v
  br label %join
join:
  %r = load i32, ptr %v
  ret i32 %r
}

; The fields are written apart, copied, and read as one integer.
define i64 @pieces(i32 %low, i32 %high) {
  %a = alloca {i32, i32}
  %b = alloca {i32, i32}
  %second = getelementptr {i32, i32}, ptr %a, i32 0, i32 1
  store i32 %low, ptr %a
  store i32 %high, ptr %second
  call void @llvm.memcpy.p0.p0.i32(ptr %b, ptr %a, i32 8, i1 false)
  %r = load i64, ptr %b, align 4
  ret i64 %r
}

define i32 @stays(i32 %x) {
  %escaped = alloca i32
  %volatile = alloca i32
  store i32 %x, ptr %escaped
  store volatile i32 %x, ptr %volatile
  call void @escape(ptr %escaped)
  %a = load i32, ptr %escaped
  %b = load volatile i32, ptr %volatile
  %r = add i32 %a, %b
  ret i32 %r
}
