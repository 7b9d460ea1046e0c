; run: i686
; run: x86_64

define <16 x i8> @average(<16 x i8> %a, <8 x i8> %b) {
  %result = call <16 x i8> @llvm.x86.sse2.pavg.b(<16 x i8> %a, <8 x i8> %b)
  ret <16 x i8> %result
}
declare <16 x i8> @llvm.x86.sse2.pavg.b(<16 x i8>, <8 x i8>)
