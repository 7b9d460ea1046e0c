; `umaxp` has no form for lanes of 64 bits.
; run: aarch64

define <2 x i64> @pairs(<2 x i64> %a) {
  %result = call <2 x i64> @llvm.aarch64.neon.umaxp.v2i64(<2 x i64> %a, <2 x i64> %a)
  ret <2 x i64> %result
}
