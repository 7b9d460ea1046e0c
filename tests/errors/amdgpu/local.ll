; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

@large = addrspace(3) global [65537 x i8] poison

define amdgpu_kernel void @f() {
  store i8 0, ptr addrspace(3) @large
  ret void
}
