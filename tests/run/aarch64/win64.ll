; Variadic calls in the convention of Windows, to and from `llc`'s code.
; targets: aarch64

@format = private constant [14 x i8] c"%g %ld %g %d\0A\00"

declare i32 @printf(ptr, ...)
declare win64cc void @peer(float, ...)

define win64cc void @shows(double %first, ...) "sign-return-address"="all" {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %second = va_arg ptr %list, i64
  %rest = load ptr, ptr %list
  %seventh = getelementptr i64, ptr %rest, i64 5
  store ptr %seventh, ptr %list
  %in_register = va_arg ptr %list, double
  %on_stack = va_arg ptr %list, i32
  call i32 (ptr, ...) @printf(ptr @format, double %first, i64 %second, double %in_register, i32 %on_stack)
  ret void
}

define i32 @main() {
  call win64cc void (float, ...) @peer(float 1.5, double 2.5)
  ret i32 0
}
