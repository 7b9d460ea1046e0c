; Each part of `[3 x double]` goes straight to or from its register or stack slot, in a definition
; and at a call. The runs are ARM and Thumb with the VFP variant, then both with soft floats.
; run: armv7 -stop-after=legalizer
; run: thumbv7 -stop-after=legalizer
; run: armv5 -stop-after=legalizer
; run: -mtriple=thumbv7-linux-gnueabi -mattr=+soft-float -stop-after=legalizer

declare [3 x double] @callee([3 x double])

define [3 x double] @forward([3 x double] %argument) {
  %result = call [3 x double] @callee([3 x double] %argument)
  ret [3 x double] %result
}
