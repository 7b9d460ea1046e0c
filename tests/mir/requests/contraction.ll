; run: aarch64
; run: aarch64 -fp-contract=off

define double @sum(double %a, double %b, double %c) nounwind {
  %maybe = call double @llvm.fmuladd.f64(double %a, double %b, double %c)
  %always = call double @llvm.fma.f64(double %maybe, double %b, double %c)
  ret double %always
}
