; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

define void @f() {
  call void asm sideeffect "s_nop 0", ""()
  ret void
}
