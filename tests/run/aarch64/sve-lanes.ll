; What C cannot ask for: unpacked, over-wide and odd types, moved about, and passed to and from llc's code.
; targets: aarch64
; flags: -mattr=+sve -global-isel=false
; host: qemu

@out = global [512 x i8] zeroinitializer, align 16
@format = private constant [5 x i8] c"%lx\0a\00"

declare { <vscale x 2 x float>, <vscale x 32 x i1> } @theirs(<vscale x 32 x i32>, <vscale x 2 x i16>, <vscale x 32 x i1>)

define <vscale x 8 x i64> @ours(<vscale x 4 x i8> %narrow, <vscale x 4 x i1> %mask, <vscale x 16 x i64> %spilled) {
  %wide = sext <vscale x 4 x i8> %narrow to <vscale x 4 x i64>
  %kept = select <vscale x 4 x i1> %mask, <vscale x 4 x i64> %wide, <vscale x 4 x i64> splat (i64 9)
  %upper = call <vscale x 8 x i64> @llvm.vector.extract.nxv8i64.nxv16i64(<vscale x 16 x i64> %spilled, i64 8)
  %joined = call <vscale x 8 x i64> @llvm.vector.insert.nxv8i64.nxv4i64(<vscale x 8 x i64> %upper, <vscale x 4 x i64> %kept, i64 0)
  ret <vscale x 8 x i64> %joined
}

define void @show() noinline {
entry:
  br label %next
next:
  %at = phi i64 [ 0, %entry ], [ %after, %next ]
  %sum = phi i64 [ 0, %entry ], [ %more, %next ]
  %place = getelementptr i64, ptr @out, i64 %at
  %word = load i64, ptr %place
  %moved = mul i64 %sum, 1000003
  %more = add i64 %moved, %word
  %after = add i64 %at, 1
  %again = icmp ult i64 %after, 64
  br i1 %again, label %next, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %more)
  ret void
}

define void @test(i64 %three) noinline {
  %pair = alloca { <vscale x 4 x i32>, <vscale x 4 x i32> }, align 16
  %steps = call <vscale x 32 x i32> @llvm.stepvector.nxv32i32()
  %short = call <vscale x 2 x i16> @llvm.stepvector.nxv2i16()
  %mask = call <vscale x 32 x i1> @llvm.get.active.lane.mask.nxv32i1.i64(i64 %three, i64 24)
  %both = call { <vscale x 2 x float>, <vscale x 32 x i1> } @theirs(<vscale x 32 x i32> %steps, <vscale x 2 x i16> %short, <vscale x 32 x i1> %mask)
  %floats = extractvalue { <vscale x 2 x float>, <vscale x 32 x i1> } %both, 0
  %bits = extractvalue { <vscale x 2 x float>, <vscale x 32 x i1> } %both, 1
  %ratio = fdiv <vscale x 2 x float> %floats, insertelement (<vscale x 2 x float> splat (float 3.0), float 7.0, i64 1)
  %turned = call <vscale x 2 x float> @llvm.vector.splice.right.nxv2f32(<vscale x 2 x float> %ratio, <vscale x 2 x float> %floats, i32 1)
  store <vscale x 2 x float> %turned, ptr @out
  %second = getelementptr <vscale x 2 x float>, ptr @out, i64 %three
  store <vscale x 32 x i1> %bits, ptr %second
  call void @show()

  %count = call i16 @llvm.experimental.cttz.elts.i16.nxv32i1(<vscale x 32 x i1> %bits, i1 false)
  %placed = insertelement <vscale x 2 x i16> %short, i16 %count, i64 1
  %bytes = bitcast <vscale x 2 x i16> %placed to <vscale x 4 x i8>
  store <vscale x 4 x i8> %bytes, ptr @out
  call void @show()

  %a = zext <vscale x 4 x i8> %bytes to <vscale x 4 x i32>
  %b = call <vscale x 4 x i32> @llvm.vector.reverse.nxv4i32(<vscale x 4 x i32> %a)
  %c = sdiv <vscale x 4 x i32> %b, splat (i32 -3)
  %woven = call <vscale x 12 x i32> @llvm.vector.interleave3.nxv12i32(<vscale x 4 x i32> %a, <vscale x 4 x i32> %b, <vscale x 4 x i32> %c)
  %changed = add <vscale x 12 x i32> %woven, splat (i32 1000)
  %apart = call { <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32> } @llvm.vector.deinterleave3.nxv12i32(<vscale x 12 x i32> %changed)
  %third = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32> } %apart, 2
  %tuple = insertvalue { <vscale x 4 x i32>, <vscale x 4 x i32> } zeroinitializer, <vscale x 4 x i32> %third, 1
  store { <vscale x 4 x i32>, <vscale x 4 x i32> } %tuple, ptr %pair
  %whole = load volatile <vscale x 8 x i32>, ptr %pair, align 16
  %index = add i64 %three, 4
  %lane = extractelement <vscale x 8 x i32> %whole, i64 %index
  %marked = insertelement <vscale x 8 x i32> %whole, i32 %lane, i64 %three
  store <vscale x 8 x i32> %marked, ptr @out, align 16
  call void @show()
  ret void
}

; 50 is `PR_SVE_SET_VL`.
define i32 @main() {
  call i32 (i32, ...) @prctl(i32 50, i64 16)
  call void @test(i64 3)
  call i32 (i32, ...) @prctl(i32 50, i64 32)
  call void @test(i64 3)
  call i32 (i32, ...) @prctl(i32 50, i64 64)
  call void @test(i64 3)
  ret i32 0
}

declare i32 @prctl(i32, ...)
declare i32 @printf(ptr, ...)
