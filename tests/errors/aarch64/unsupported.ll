; run: -mtriple=aarch64_be-linux-gnu
; run: -mtriple=aarch64-linux-gnu_ilp32
; run: aarch64 -mattr=-neon
; run: aarch64 -mattr=+harden-sls-blr
; run: aarch64 -mattr=+reserve-x1
; run: aarch64 -mattr=+execute-only
; run: aarch64 -code-model=kernel

define void @f() {
  ret void
}
