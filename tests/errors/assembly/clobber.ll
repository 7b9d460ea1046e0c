; run: mips

define void @f() {
  call void asm "nop", "~{eax}"()
  ret void
}
