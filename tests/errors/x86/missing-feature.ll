; An intrinsic needs the features of its instruction, at its width.
; run: x86_64
; run: x86_64 -mattr=+avx

define <32 x i8> @shuffle(<32 x i8> %a, <32 x i8> %b) {
  %result = call <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8> %a, <32 x i8> %b)
  ret <32 x i8> %result
}
declare <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8>, <32 x i8>)
