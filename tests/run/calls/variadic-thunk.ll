; A `musttail` call in a variadic function hands on the unnamed arguments, whatever came between.

@format = private constant [50 x i8] c"%d %d %d %d %d %d %d %d %g %g %g %g %g %g %g %g\0A\00\00"
@other = private constant [20 x i8] c"%g %g %d %d %d %d \0A\00"

declare i32 @printf(ptr, ...)

define i32 @thunk(ptr %unused, ...) {
  call i32 (ptr, ...) @printf(ptr @other, double -1.0, double -2.0, i32 -1, i32 -2, i32 -3, i32 -4)
  %count = musttail call i32 (ptr, ...) @printf(ptr @format, ...)
  ret i32 %count
}

define i32 @through(ptr %callee, ...) {
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  call void @llvm.va_end(ptr %list)
  %count = musttail call i32 (ptr, ...) %callee(ptr null, ...)
  ret i32 %count
}

define i32 @main() {
  call i32 (ptr, ...) @through(ptr @thunk, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8,
      double 1.5, double 2.5, double 3.5, double 4.5, double 5.5, double 6.5, double 7.5, double 8.5)
  ret i32 0
}
