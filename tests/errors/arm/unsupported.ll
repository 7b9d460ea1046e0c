; run: armv5 -mattr=+execute-only
; run: thumbv7 -mattr=+execute-only -relocation-model=pic
; run: -mtriple=thumbv6m-none-eabi -mattr=+aapcs-frame-chain
; run: armv7 -mattr=+harden-sls-blr
; run: armv7 -code-model=kernel

define void @f() {
  ret void
}
