; An intrinsic needs its extension, and on `half` also `fullfp16`.
; run: aarch64
; run: aarch64 -mattr=+complxnum

define <4 x half> @rotate(<4 x half> %a) {
  %result = call <4 x half> @llvm.aarch64.neon.vcadd.rot90.v4f16(<4 x half> %a, <4 x half> %a)
  ret <4 x half> %result
}
