; The three-operand forms, which a host may be unable to run, and the marks for branch tracking.
; run: x86_64 -mcpu=x86-64-v3 -filetype=asm

define i64 @bits(i64 %a, i64 %b, i64 %c, i64 %d, i64 %value, i64 %amount) nounwind {
  %shifted = ashr i64 %value, %amount
  %zeros = call i64 @llvm.ctlz.i64(i64 %shifted, i1 false)
  ret i64 %zeros
}

define double @fused(double %a, double %b, double %c) nounwind nocf_check {
  %result = call double @llvm.fma.f64(double %a, double %b, double %c)
  ret double %result
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
