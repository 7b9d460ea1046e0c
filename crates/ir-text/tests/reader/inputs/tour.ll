; Every construct that the data model holds and the syntax that the reader passes over.
source_filename = "tour \22one\22.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm ".globl marker"
module asm "marker: nop ; }"

%pair = type { i32, %"later type" }
%"later type" = type <{ i8, [2 x half] }>
%0 = type { ptr }

$group = comdat any
$own = comdat nodeduplicate

@0 = private unnamed_addr constant [7 x i8] c"a;}\\\22\FF\00", align 1
@numbers = global { i1, i8, i33, i64, i65, i128, i192, i16, i16 } { i1 true, i8 200, i33 -1, i64 18446744073709551615, i65 -2, i128 170141183460469231731687303715884105728, i192 7, i16 u0xFFFE, i16 s0x05 }
@floats = global { half, bfloat, float, float, float, float, double, x86_fp80, fp128, half } { half 0xH3C00, bfloat 0xR3F80, float -1.5e+00, float 0x7FF4000000000000, float 0x36A0000000000000, float -0.0, double 1.e-3, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, half 0.5 }
@data = internal constant [3 x i16] [i16 1, i16 -2, i16 0], section ".rodata.x", align 16
@zeros = common global [2 x { i32, ptr }] [{ i32, ptr } { i32 0, ptr null }, { i32, ptr } zeroinitializer]
@nested = weak_odr hidden global %pair { i32 1, %"later type" <{ i8 undef, [2 x half] [half 1.0, half 2.0] }> }, comdat($group)
@own = linkonce_odr protected global <4 x i32> splat (i32 7), comdat, !note !3
@empty = global [0 x i32] []
@tls = thread_local(initialexec) global %0 { ptr getelementptr inbounds nuw inrange(-4, 8) (i8, ptr @data, i64 4) }
@outside = external thread_local local_unnamed_addr global i8
@maybe = extern_weak hidden global i8, no_sanitize_address
@relative = dso_local constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @arithmetic to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
@labels = constant [2 x ptr] [ptr blockaddress(@jumps, %"far away"), ptr blockaddress(@jumps, %3)]
@"odd name\E9" = global ptr no_cfi @memory
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @fences, ptr null }]
@second = weak alias i16, getelementptr (i16, ptr @data, i64 1)
@chosen = ifunc void (), ptr @resolver

declare !note !3 i32 @printf(ptr noundef captures(none), ...) local_unnamed_addr #1
declare extern_weak cc 10 void @ghc()
declare i32 @personality(...)
declare i64 @llvm.read_register.i64(metadata)

define internal ptr @resolver() prefix { i32 } { i32 1 } prologue i8 144 {
  ret ptr @fences
}

define dso_local fastcc noundef signext range(i8 0, 9) i8 @arithmetic(i8 zeroext %a, float, <2 x i32> %v) #0 section "hot" comdat($group) align 32 {
  %2 = add nuw nsw i8 %a, -1
  sdiv exact i8 %2, 3
  %10 = or disjoint i8 %3, %a
  %wide = zext nneg i8 %10 to i128
  %narrow = trunc nuw i128 %wide to i8
  %f = fmul fast float %0, 2.5
  %n = fneg nnan ninf float %f
  %less = fcmp nsz ult float %n, %f
  %lanes = icmp samesign slt <2 x i32> %v, <i32 1, i32 poison>
  %pick = select <2 x i1> %lanes, <2 x i32> %v, <2 x i32> zeroinitializer
  %put = insertelement <2 x i32> %pick, i32 4, i8 %a
  %mix = shufflevector <2 x i32> %put, <2 x i32> poison, <3 x i32> <i32 3, i32 undef, i32 0>
  %got = extractelement <3 x i32> %mix, i64 2
  %frozen = freeze i8 %narrow, !note !{!"inline"}
  ret i8 %frozen
}

define void @memory(ptr sret(%pair) align 4 %out, ptr byval([3 x i64]) alignstack(16) %in, ...) nounwind "key"="value" {
entry:
  %slot = alloca %pair, align 8
  %many = alloca i16, i64 3, align 2, !note !3
  %field = getelementptr inbounds %pair, ptr %slot, i64 0, i32 1, i32 1, i8 1
  %spread = getelementptr %pair, ptr %slot, <2 x i64> <i64 0, i64 1>, <2 x i32> <i32 1, i32 1>
  %whole = load volatile %pair, ptr %slot
  %part = extractvalue %pair %whole, 1, 0
  %new = insertvalue %pair %whole, i8 %part, 1, 0, !note !3
  store %pair %new, ptr %out, align 1
  %far = addrspacecast ptr %in to ptr addrspace(256)
  %next = va_arg ptr %in, double
  %sp = call i64 @llvm.read_register.i64(metadata !4)
  %count = tail call i32 (ptr, ...) @printf(ptr nonnull dereferenceable(1) @0, i8 signext 1, double %next) #2
  %r = call i32 asm sideeffect inteldialect "inc $0 ; {", "=r,*m"(ptr elementtype(i32) %in)
  musttail call void (ptr, ptr, ...) @memory(ptr sret(%pair) align 4 %out, ptr byval([3 x i64]) alignstack(16) %in, ...)
  ret void
}

define void @fences() #0 #1 {
  fence syncscope("singlethread") acquire
  %1 = load atomic i32, ptr @relative unordered, align 4
  store atomic volatile i32 %1, ptr @relative syncscope("other") release, align 4
  %2 = cmpxchg weak ptr @relative, i32 0, i32 1 release acquire
  %3 = atomicrmw volatile uinc_wrap ptr @relative, i64 1 monotonic
  %4 = atomicrmw fmax ptr @relative, float 1.0 seq_cst, align 8
  call void @llvm.assume(i1 true) [ "align"(ptr @data, i64 16) ]
  %5 = call i32 @llvm.umax.i32(i32 %1, i32 2)
  unreachable
}

define i32 @jumps(i32 %n, ptr %to) personality ptr @personality {
start:
  switch i32 %n, label %"far away" [
    i32 1, label %join
    i32 -1, label %join
  ]
join:                                             ; preds = { "start
  %p = phi i32 [ 5, %start ], [ 5, %start ], [ %late, %3 ]
  indirectbr ptr %to, [label %"far away", label %3]
"far away": /* } */
  %0 = invoke i32 (ptr, ...) @printf(ptr blockaddress(@jumps, %3)) cold
          to label %1 unwind label %pad
  callbr void asm "", "!i"() to label %2 [label %3]
2:
  ret i32 %0
3:
  %late = add i32 %n, 1
  br i1 false, label %join, label %3, !note !3
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @data]
  resume { ptr, i32 } %caught
}

attributes #0 = { noinline uwtable(sync) memory(argmem: readwrite) alignstack=16 "b"="1" "a" }
attributes #1 = { nounwind "b"="2" }
attributes #2 = { noreturn memory(read) }

!llvm.module.flags = !{!0, !1, !5}
!llvm.ident = !{!2}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 1, !"target-abi", !"lp64"}
!2 = !{!"a compiler )"}
!3 = distinct !{!3, null, ptr @data}
!4 = !{!"rsp"}
!5 = !{i32 5, !"list", !4}
