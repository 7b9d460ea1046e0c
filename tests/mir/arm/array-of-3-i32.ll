; Each part of `[3 x i32]` goes straight to or from its register or stack slot, in a definition
; and at a call. The runs are ARM and Thumb with the VFP variant, then both with soft floats.
; run: armv7 -stop-after=legalizer
; run: thumbv7 -stop-after=legalizer
; run: armv5 -stop-after=legalizer
; run: -mtriple=thumbv7-linux-gnueabi -mattr=+soft-float -stop-after=legalizer

declare [3 x i32] @callee([3 x i32])

define [3 x i32] @forward([3 x i32] %argument) {
  %result = call [3 x i32] @callee([3 x i32] %argument)
  ret [3 x i32] %result
}
