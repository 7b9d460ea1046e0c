; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

define void @f(i32 %count) {
  %words = alloca i32, i32 %count, addrspace(5)
  store volatile i32 0, ptr addrspace(5) %words
  ret void
}
