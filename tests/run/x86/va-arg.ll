; The `va_arg` instruction, past the end of both kinds of register. llc cannot read an `x86_fp80`.
; targets: x86_64 i686

@format = constant [16 x i8] c"%d %lld %g %Lg\0A\00"
declare i32 @printf(ptr, ...)

define void @show(double %unread, i32 %rows, ...) {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start(ptr %list)
  br label %row
row:
  %left = phi i32 [ %rows, %0 ], [ %next, %row ]
  %a = va_arg ptr %list, i32
  %b = va_arg ptr %list, i64
  %c = va_arg ptr %list, double
  %d = va_arg ptr %list, <2 x double>
  %e = va_arg ptr %list, double
  %f = va_arg ptr %list, x86_fp80
  %lane = extractelement <2 x double> %d, i32 1
  %partial = fadd double %c, %lane
  %sum = fadd double %partial, %e
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i64 %b, double %sum, x86_fp80 %f)
  %next = sub i32 %left, 1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %row, label %done
done:
  ret void
}

define i32 @main() "target-features"="+sse2" {
  call void (double, i32, ...) @show(double 0.0, i32 3,
    i32 1, i64 -2, double 1.0, <2 x double> <double 0.0, double 20.0>, double 300.0, x86_fp80 0xK3FFF8000000000000000,
    i32 3, i64 -4, double 2.0, <2 x double> <double 0.0, double 30.0>, double 400.0, x86_fp80 0xK40008000000000000000,
    i32 5, i64 -6, double 3.0, <2 x double> <double 0.0, double 40.0>, double 500.0, x86_fp80 0xK40018000000000000000)
  ret i32 0
}
