; As people write IR by hand: no target, typed and opaque pointers side by side, no alignments,
; unnamed blocks and results, and odd spacing.
@.str = private unnamed_addr constant [12 x i8] c"hello world\00"
@fmt = constant [13 x i8] c"5! = %d\0A%f\0A\00\00"

declare i32 @puts(i8* nocapture) nounwind
declare i32 @printf(i8*, ...)

define i32 @factorial(i32) {
	%2 = icmp sle i32 %0,1
	br i1 %2,label %3,label %recur
	ret i32 1
recur:  %less = sub nsw i32 %0 , 1
	%rest = tail call i32 @factorial( i32 %less )
	%"the product" = mul i32 %0, %rest ret i32 %"the product"
}

define double @average(double %x, double %y)
{
entry:
  %slot = alloca double
  store double %x, double* %slot
  %x1 = load double, ptr %slot
  %addtmp = fadd double %x1, %y
  %multmp = fmul double %addtmp, 5.000000e-01
  ret double %multmp
}

define i32 @main() {   ; i32()*
  %cast210 = getelementptr [12 x i8],[12 x i8]* @.str, i64 0, i64 0
  call i32 @puts(i8* %cast210)
  %n = call i32 @factorial(i32 5)
  %a = call double @average(double 4.0, double 5.)
  call i32 (i8*, ...) @printf(i8* getelementptr inbounds ([13 x i8], [13 x i8]* @fmt, i32 0, i32 0), i32 %n, double %a)
  ret i32 0
}

!0 = !{i32 42, null, !"string"}
!foo = !{!0}
