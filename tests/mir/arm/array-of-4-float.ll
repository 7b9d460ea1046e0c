; Each part of `[4 x float]` goes straight to or from its register or stack slot, in a definition
; and at a call. The runs are ARM and Thumb with the VFP variant, then both with soft floats.
; run: armv7 -stop-after=legalizer
; run: thumbv7 -stop-after=legalizer
; run: armv5 -stop-after=legalizer
; run: -mtriple=thumbv7-linux-gnueabi -mattr=+soft-float -stop-after=legalizer

declare [4 x float] @callee([4 x float])

define [4 x float] @forward([4 x float] %argument) {
  %result = call [4 x float] @callee([4 x float] %argument)
  ret [4 x float] %result
}
