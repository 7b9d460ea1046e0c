; targets: armv7 thumbv7
; also: asm
; Each statement may use the extensions of its own function. None is run.
define void @a15(ptr %p) "target-cpu"="cortex-a15" {
  call void asm sideeffect "pldw [$0]; smc #0; hvc #0; udiv r0, r0, r0", "r,~{r0}"(ptr %p)
  ret void
}

define i32 @main() {
  ret i32 0
}
