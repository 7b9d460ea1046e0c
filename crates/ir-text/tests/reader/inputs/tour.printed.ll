source_filename = "tour \22one\22.c"
target triple = "x86_64-unknown-linux-gnu"
module asm ".globl marker\0Amarker: nop ; }\0A"
!llvm.ident = !{!0}  !0 = !{!"a compiler )"}
!llvm.module.flags = !{!1}  !1 = !{i32 1, !"PIC Level", i64 2}
!llvm.module.flags = !{!2}  !2 = !{i32 1, !"target-abi", !"lp64"}
$group = comdat any
$own = comdat nodeduplicate
@0 = private dso_local unnamed_addr constant [7 x i8] c"a;}\5C\22\FF\00", align 1
@numbers = global {i1, i8, i33, i64, i65, i128, i192, i16, i16} {i1 true, i8 -56, i33 -1, i64 -1, i65 u0x1FFFFFFFFFFFFFFFE, i128 u0x80000000000000000000000000000000, i192 7, i16 -2, i16 -3}
@floats = global {half, bfloat, float, float, float, float, double, x86_fp80, fp128, half} {half 0xH3C00, bfloat 0xR3F80, float 0xBFF8000000000000, float 0x7FF4000000000000, float 0x36A0000000000000, float 0x8000000000000000, double 0x3F50624DD2F1A9FC, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, half 0xH3800}
@data = internal dso_local constant [3 x i16] [i16 1, i16 -2, i16 0], section ".rodata.x", align 16
@zeros = common global [2 x {i32, ptr}] zeroinitializer
@nested = weak_odr dso_local hidden global {i32, <{i8, [2 x half]}>} {i32 1, <{i8, [2 x half]}> <{i8 undef, [2 x half] [half 0xH3C00, half 0xH4000]}>}, comdat($group)
@own = linkonce_odr dso_local protected global <4 x i32> <i32 7, i32 7, i32 7, i32 7>, comdat($own)
@empty = global [0 x i32] undef
@tls = thread_local(initialexec) global {ptr} {ptr getelementptr (i8, ptr @data, i64 4)}
@outside = external thread_local global i8
@maybe = extern_weak hidden global i8
@relative = dso_local constant i32 trunc (i64 sub (i64 ptrtoint (ptr @arithmetic to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
@labels = constant [2 x ptr] [ptr blockaddress(@jumps, %b2), ptr blockaddress(@jumps, %b5)]
@"odd name\E9" = global ptr @memory
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @fences, ptr null}]
declare i32 @printf(ptr %0, ...) nounwind "b"="2"
declare extern_weak ghccc void @ghc()
declare i32 @personality(...)
declare i64 @llvm.read_register.i64(metadata %0)
define internal dso_local ptr @resolver() prefix {i32} {i32 1} prologue i8 -112 {
b0:
  ret ptr @fences
}
define dso_local fastcc signext i8 @arithmetic(i8 zeroext %0, float %1, <2 x i32> %2) uwtable alignstack(16) "a" "b"="1" section "hot" comdat($group) align 32 {
b0:
  %3 = add i8 %0, -1
  %4 = sdiv exact i8 %3, 3
  %5 = or disjoint i8 %4, %0
  %6 = zext i8 %5 to i128
  %7 = trunc i128 %6 to i8
  %8 = fmul float %1, 0x4004000000000000
  %9 = fneg float %8
  %10 = fcmp ult float %9, %8
  %11 = icmp slt <2 x i32> %2, <i32 1, i32 undef>
  %12 = select <2 x i1> %11, <2 x i32> %2, <2 x i32> zeroinitializer
  %13 = insertelement <2 x i32> %12, i32 4, i8 %0
  %14 = shufflevector <2 x i32> %13, <2 x i32> undef, <3 x i32> <i32 3, i32 undef, i32 0>
  %15 = extractelement <3 x i32> %14, i64 2
  %16 = freeze i8 %7
  ret i8 %16
}
define void @memory(ptr sret({i32, <{i8, [2 x half]}>}) align 4 %0, ptr byval([3 x i64]) alignstack(16) %1, ...) nounwind "key"="value" {
b0:
  %2 = alloca {i32, <{i8, [2 x half]}>}, i32 1, align 8
  %3 = alloca i16, i64 3, align 2
  %4 = getelementptr {i32, <{i8, [2 x half]}>}, ptr %2, i64 0, i32 1, i32 1, i8 1
  %5 = getelementptr {i32, <{i8, [2 x half]}>}, ptr %2, <2 x i64> <i64 0, i64 1>, <2 x i32> <i32 1, i32 1>
  %6 = load volatile {i32, <{i8, [2 x half]}>}, ptr %2, align 4
  %7 = extractvalue {i32, <{i8, [2 x half]}>} %6, 1, 0
  %8 = insertvalue {i32, <{i8, [2 x half]}>} %6, i8 %7, 1, 0
  store {i32, <{i8, [2 x half]}>} %8, ptr %0, align 1
  %9 = addrspacecast ptr %1 to ptr addrspace(256)
  %10 = va_arg ptr %1, double
  %11 = call i64 (metadata) @llvm.read_register.i64(metadata !"rsp")
  %12 = tail call i32 (ptr, ...) @printf(ptr @0, i8 signext 1, double %10) noreturn
  %13 = call i32 (ptr) asm sideeffect inteldialect "inc $0 ; {", "=r,*m"(ptr elementtype(i32) %1)
  musttail call void (ptr, ptr, ...) @memory(ptr sret({i32, <{i8, [2 x half]}>}) align 4 %0, ptr byval([3 x i64]) alignstack(16) %1)
  ret void
}
define void @fences() nounwind uwtable alignstack(16) "a" "b"="2" {
b0:
  fence syncscope("singlethread") acquire
  %0 = load atomic i32, ptr @relative unordered, align 4
  store atomic volatile i32 %0, ptr @relative release, align 4
  %1 = cmpxchg ptr @relative, i32 0, i32 1 acq_rel monotonic, align 4
  %2 = atomicrmw volatile uinc_wrap ptr @relative, i64 1 monotonic, align 8
  %3 = atomicrmw fmax ptr @relative, float 0x3FF0000000000000 seq_cst, align 8
  call void (i1) @llvm.assume(i1 true)
  %4 = call i32 (i32, i32) @llvm.umax.i32(i32 %0, i32 2)
  unreachable
}
define i32 @jumps(i32 %0, ptr %1) personality ptr @personality {
b0:
  switch i32 %0, label %b2 [ i32 1, label %b1 i32 -1, label %b1 ]
b1:
  %2 = phi i32 [5, %b0], [5, %b0], [%4, %b5]
  indirectbr ptr %1, [label %b2, label %b5]
b2:
  %3 = invoke i32 (ptr, ...) @printf(ptr blockaddress(@jumps, %b5)) cold to label %b3 unwind label %b6
b3:
  callbr void () asm "", "!i"() to label %b4 [label %b5]
b4:
  ret i32 %3
b5:
  %4 = add i32 %0, 1
  br i1 false, label %b1, label %b5
b6:
  %5 = landingpad {ptr, i32} cleanup catch ptr null filter [1 x ptr] [ptr @data]
  resume {ptr, i32} %5
}
declare void @llvm.assume(i1 %0)
declare i32 @llvm.umax.i32(i32 %0, i32 %1)
@second = weak alias i16, ptr getelementptr (i16, ptr @data, i64 1)
@chosen = ifunc void (), ptr @resolver
