; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

define i32 @f(ptr addrspace(6) %word) {
  %value = load i32, ptr addrspace(6) %word
  ret i32 %value
}
