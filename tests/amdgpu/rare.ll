; What no kernel of the tests has, for the comparison of assembly with objects.

target triple = "amdgcn-amd-amdhsa"

@elsewhere = addrspace(1) global i32 0
@table = addrspace(1) global [2 x ptr] [ptr @floats, ptr @doubles]

define float @floats(float %a, float %b, i32 %classes) {
  %1 = call float @llvm.amdgcn.rcp.f32(float %a)
  %2 = call float @llvm.amdgcn.rsq.f32(float %1)
  %3 = call float @llvm.amdgcn.sqrt.f32(float %2)
  %4 = call float @llvm.amdgcn.exp2.f32(float %3)
  %5 = call float @llvm.amdgcn.log.f32(float %4)
  %6 = call float @llvm.amdgcn.sin.f32(float %5)
  %7 = call float @llvm.amdgcn.cos.f32(float %6)
  %8 = call float @llvm.amdgcn.fract.f32(float %7)
  %9 = call float @llvm.amdgcn.frexp.mant.f32(float %8)
  %10 = call float @llvm.amdgcn.fmed3.f32(float %9, float %b, float 0.75)
  %11 = call float @llvm.amdgcn.div.fixup.f32(float %10, float %a, float 4.0)
  %exponent = call i32 @llvm.amdgcn.frexp.exp.i32.f32(float %11)
  %other = sitofp i32 %exponent to float
  %is = call i1 @llvm.amdgcn.class.f32(float %11, i32 %classes)
  %result = select i1 %is, float %11, float %other
  ret float %result
}

define double @doubles(double %a, double inreg %b) {
  %1 = call double @llvm.amdgcn.rcp.f64(double %a)
  %2 = call double @llvm.amdgcn.rsq.f64(double %1)
  %3 = call double @llvm.amdgcn.sqrt.f64(double %2)
  %4 = call double @llvm.amdgcn.fract.f64(double %3)
  %5 = call double @llvm.amdgcn.frexp.mant.f64(double %4)
  %6 = call double @llvm.amdgcn.div.fixup.f64(double %5, double %b, double 3.0)
  %exponent = call i32 @llvm.amdgcn.frexp.exp.i32.f64(double %6)
  %other = sitofp i32 %exponent to double
  %is = call i1 @llvm.amdgcn.class.f64(double %6, i32 515)
  %result = select i1 %is, double %6, double %other
  ret double %result
}

define i32 @bits(i32 %a, i32 %b, i32 inreg %c) {
  %1 = call i32 @llvm.amdgcn.ubfe.i32(i32 %a, i32 %b, i32 %c)
  %2 = call i32 @llvm.amdgcn.sbfe.i32(i32 %1, i32 3, i32 %c)
  %3 = call i32 @llvm.amdgcn.alignbyte(i32 %2, i32 1000, i32 2000)
  %4 = call i32 @llvm.amdgcn.perm(i32 %3, i32 %a, i32 %c)
  %5 = call i32 @llvm.amdgcn.mul.u24.i32(i32 %4, i32 %c)
  %6 = call i32 @llvm.amdgcn.mul.i24.i32(i32 %c, i32 %5)
  %7 = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 %6)
  %8 = call i32 @llvm.amdgcn.mbcnt.hi(i32 %c, i32 %7)
  %9 = call i32 asm "", "=v,0"(i32 %8)
  ret i32 %9
}

define i32 @lanes(i32 %a, i32 inreg %b) {
  %1 = call i32 @llvm.amdgcn.writelane.i32(i32 1000, i32 %b, i32 %a)
  %2 = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %1, i32 27, i32 15, i32 15, i1 true)
  %3 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %a, i32 %2, i32 257, i32 3, i32 5, i1 false)
  %4 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %3, i32 275, i32 15, i32 15, i1 true)
  %5 = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %4, i32 303, i32 15, i32 15, i1 false)
  %6 = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %5, i32 320, i32 15, i32 15, i1 false)
  %7 = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %6, i32 321, i32 15, i32 15, i1 false)
  %8 = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %7, i32 336, i32 15, i32 15, i1 false)
  %9 = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %8, i32 367, i32 15, i32 15, i1 false)
  %10 = call i32 @llvm.amdgcn.permlane16.i32(i32 %a, i32 %9, i32 %b, i32 77, i1 true, i1 false)
  %11 = call i32 @llvm.amdgcn.permlanex16.i32(i32 %a, i32 %10, i32 0, i32 %b, i1 false, i1 true)
  %12 = call i32 @llvm.amdgcn.ds.swizzle(i32 %11, i32 32795)
  %13 = call i32 @llvm.amdgcn.ds.permute(i32 %a, i32 %12)
  ret i32 %13
}

define [40 x i32] @memory(ptr addrspace(5) byval([3 x i32]) %copy, ptr %flat, ptr addrspace(3) %local) {
  %1 = load i32, ptr addrspace(5) %copy
  %2 = atomicrmw uinc_wrap ptr addrspace(1) @elsewhere, i32 %1 syncscope("agent") monotonic, !amdgpu.no.remote.memory !0
  %3 = atomicrmw udec_wrap ptr addrspace(3) %local, i32 %2 syncscope("workgroup") seq_cst
  %4 = atomicrmw xchg ptr %flat, i32 %3 acq_rel
  %5 = atomicrmw umin ptr addrspace(3) %local, i64 5 monotonic
  %6 = cmpxchg ptr %flat, i64 %5, i64 7 monotonic monotonic
  %7 = atomicrmw fadd ptr addrspace(3) %local, float 1.0 monotonic
  %is = call i1 @llvm.amdgcn.is.shared(ptr %flat)
  br i1 %is, label %stop, label %end

stop:
  call void @llvm.amdgcn.s.sleep(i32 3)
  call void @llvm.debugtrap()
  call void @llvm.trap()
  unreachable

end:
  %result = insertvalue [40 x i32] zeroinitializer, i32 %4, 39
  ret [40 x i32] %result
}

!0 = !{}
