; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

define double @f(double %x) {
  %sine = call double @llvm.sin.f64(double %x)
  ret double %sine
}
