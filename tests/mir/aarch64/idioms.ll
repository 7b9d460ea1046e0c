; Each idiom is the instruction that NEON has for it.
; run: aarch64 -O2 -stop-after=instruction-select

define <16 x i8> @average(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %next = add <16 x i16> %x, splat (i16 1)
  %sum = add <16 x i16> %next, %y
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %result = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %result
}

define <8 x i16> @saturate(<8 x i32> %a) {
  %shifted = ashr <8 x i32> %a, splat (i32 3)
  %low = call <8 x i32> @llvm.smin(<8 x i32> %shifted, <8 x i32> splat (i32 65535))
  %clamped = call <8 x i32> @llvm.smax(<8 x i32> %low, <8 x i32> zeroinitializer)
  %result = trunc <8 x i32> %clamped to <8 x i16>
  ret <8 x i16> %result
}

define <4 x i32> @accumulate_by_lane(<4 x i32> %sum, <8 x i16> %a, <8 x i16> %b) {
  %upper = shufflevector <8 x i16> %a, <8 x i16> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %lane = shufflevector <8 x i16> %b, <8 x i16> poison, <4 x i32> splat (i32 5)
  %product = call <4 x i32> @llvm.aarch64.neon.smull.v4i32(<4 x i16> %upper, <4 x i16> %lane)
  %result = add <4 x i32> %sum, %product
  ret <4 x i32> %result
}

define void @swap_members(ptr %pairs) {
  %all = load <8 x i32>, ptr %pairs
  %even = shufflevector <8 x i32> %all, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i32> %all, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %both = shufflevector <4 x i32> %odd, <4 x i32> %even, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  store <8 x i32> %both, ptr %pairs
  ret void
}
