; targets: mips mipsel
; also: asm
; Each statement may use the extensions of its own function. None is run.
define i32 @main() {
  ret i32 0
}

define void @extended() "target-cpu"="mips32r2" "target-features"="+dspr2,+mt" {
  call void asm sideeffect "addu.qb $$2, $$2, $$2; adduh.qb $$2, $$2, $$2; dmt", "~{$2}"()
  ret void
}
