; The `va_arg` instruction, through the end of both save areas. llc has none for this ABI.
; targets: aarch64

@format = private constant [13 x i8] c"%d %ld %.1f\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %count, [6 x double] %filler, ...) {
entry:
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  br label %loop
loop:
  %left = phi i32 [%count, %entry], [%fewer, %loop]
  %narrow = va_arg ptr %list, i32
  %wide = va_arg ptr %list, i128
  %float = va_arg ptr %list, double
  %shifted = lshr i128 %wide, 63
  %middle = trunc i128 %shifted to i64
  call i32 (ptr, ...) @printf(ptr @format, i32 %narrow, i64 %middle, double %float)
  %fewer = sub i32 %left, 1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %loop, label %done
done:
  call void @llvm.va_end(ptr %list)
  ret void
}

define i32 @main() {
  call void (i32, [6 x double], ...) @show(i32 4, [6 x double] zeroinitializer,
      i32 1, i128 u0x18000000000000000, double 1.5, i32 2, i128 u0x28000000000000000, double 2.5,
      i32 3, i128 u0x38000000000000000, double 3.5, i32 4, i128 u0x48000000000000000, double 4.5)
  ret i32 0
}
