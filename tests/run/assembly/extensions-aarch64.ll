; targets: aarch64
; also: asm
; Each statement may use the extensions of its own function, whatever the last one chose. None is run.
define void @extended(ptr %p) "target-features"="+v8.5a,+dotprod,+mte,+sve" {
  call void asm sideeffect ".arch armv8-a", ""()
  call void asm sideeffect "ldapr w0, [x1]; udot v0.4s, v1.16b, v2.16b; irg x0, x0; rdvl x0, #1; fjcvtzs w0, d0", "~{x0},~{v0},~{cc}"()
  atomicrmw add ptr %p, i32 1 seq_cst
  ret void
}

define i32 @main() {
  ret i32 0
}
