; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

define float @f(i32 %x, <8 x i32> inreg %image) {
  %texel = call float @llvm.amdgcn.image.load.1d.f32.i32.v8i32(i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret float %texel
}
