; An intrinsic needs NEON, its own extension, and little-endian code.
; run: armv7
; run: -mtriple=armv7-linux-gnueabihf -mattr=+neon
; run: -mtriple=armebv8-linux-gnueabihf

define <16 x i8> @mix(<16 x i8> %a) {
  %result = call <16 x i8> @llvm.arm.neon.aesmc(<16 x i8> %a)
  ret <16 x i8> %result
}
