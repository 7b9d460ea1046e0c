; run: -mtriple=amdgcn-amd-amdhsa
; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -mattr=+wavefrontsize64
; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -mtriple=amdgcn-amd-amdpal
; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -optimize-ir -O2

define amdgpu_kernel void @f() {
  ret void
}
