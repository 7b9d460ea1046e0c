; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

define amdgpu_ps void @shader() {
  ret void
}
