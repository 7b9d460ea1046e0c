; Halves are read and written in place, two shuffles share a permutation, and accesses step their base.
; run: -mtriple=armv7-linux-gnueabihf -mattr=+neon -O2 -stop-after=prologepilog

define <16 x i8> @scale(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %product = mul <16 x i16> %x, %y
  %shifted = lshr <16 x i16> %product, splat (i16 7)
  %result = trunc <16 x i16> %shifted to <16 x i8>
  ret <16 x i8> %result
}

define <4 x i32> @zip(<4 x i32> %a, <4 x i32> %b) {
  %low = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  %high = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 2, i32 6, i32 3, i32 7>
  %result = sub <4 x i32> %low, %high
  ret <4 x i32> %result
}

define ptr @steps(ptr %sums, ptr %pairs) {
  %all = load <16 x i32>, ptr %pairs, align 4
  %even = shufflevector <16 x i32> %all, <16 x i32> poison,
    <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  store <8 x i32> %even, ptr %sums, align 4
  %next = getelementptr i8, ptr %sums, i32 32
  ret ptr %next
}
