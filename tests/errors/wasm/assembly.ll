; run: -mtriple=wasm32
define void @f() {
  call void asm sideeffect "nop", ""()
  ret void
}
