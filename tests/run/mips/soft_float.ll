; With soft float, floats travel as integers. Debian has no soft-float libgcc, so none is computed.
; targets: mips mipsel mips64el
; flags: -mattr=+soft-float

@format = private constant [12 x i8] c"%x %llx %x\0A\00"

declare i32 @printf(ptr, ...)

define double @negate(float %a, double %b, i1 %first) {
  %magnitude = call float @llvm.fabs.f32(float %a)
  %chosen = select i1 %first, float %magnitude, float 2.0
  %bits = bitcast float %chosen to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %bits, double %b, i32 7)
  %negated = fneg double %b
  ret double %negated
}

define i32 @main() {
  %once = call double @negate(float -1.5, double 0.1, i1 true)
  call double @negate(float -1.5, double %once, i1 false)
  ret i32 0
}
