; Where floats go in each floating-point mode. `fastcc` has no home area and no even pairs.
; run: -mtriple=mips-linux-gnu -mcpu=mips32 -stop-after=legalizer
; run: -mtriple=mips-linux-gnu -mcpu=mips32r2 -mattr=+fpxx,+nooddspreg -stop-after=legalizer
; run: -mtriple=mips-linux-gnu -mcpu=mips32r2 -mattr=+fp64 -stop-after=legalizer
; run: -mtriple=mips-linux-gnu -mattr=+soft-float -stop-after=legalizer

define double @c(float %a, double %b) {
  ret double %b
}

define fastcc float @fast(i32 %a, i64 %b, float %c, double %d, float %e) {
  ret float %e
}
