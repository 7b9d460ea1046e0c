; Each part of `{i32, i32}` goes straight to or from its register or stack slot, in a definition
; and at a call. The runs are ARM and Thumb with the VFP variant, then both with soft floats.
; run: armv7 -stop-after=legalizer
; run: thumbv7 -stop-after=legalizer
; run: armv5 -stop-after=legalizer
; run: -mtriple=thumbv7-linux-gnueabi -mattr=+soft-float -stop-after=legalizer

declare {i32, i32} @callee({i32, i32})

define {i32, i32} @forward({i32, i32} %argument) {
  %result = call {i32, i32} @callee({i32, i32} %argument)
  ret {i32, i32} %result
}
