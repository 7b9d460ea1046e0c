; A float fills the hole that a double left, until a float has gone to the stack.
; run: armv7 -stop-after=legalizer

define float @fills(float %a, double %b, float %c) {
  ret float %c
}

define float @stops(float %a, [4 x double] %b, [4 x double] %c, float %d) {
  ret float %d
}
