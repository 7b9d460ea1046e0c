; No address is zero-extended from 32 bits, as the kernel lies in the top 2 GiB.
; run: x86_64 -code-model=kernel -relocation-model=static -filetype=asm

@variable = dso_local global i32 0

define ptr @address() nounwind {
  ret ptr @variable
}
