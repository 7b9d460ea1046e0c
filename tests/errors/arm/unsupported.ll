; run: -mtriple=thumbv4t-linux-gnueabi
; run: -mtriple=thumbv7-none-eabi -mcpu=cortex-m0
; run: armv7 -mattr=+execute-only
; run: armv7 -code-model=kernel

define void @f() {
  ret void
}
