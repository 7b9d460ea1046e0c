; What a callee's attributes ask of its caller is refused too.
; run: x86_64
; run: aarch64
; run: armv7

declare void @odd() "no_callee_saved_registers" "aarch64_inout_za"

define void @caller(ptr %other) {
  call void @odd()
  call void %other() "cmse_nonsecure_call"
  ret void
}
