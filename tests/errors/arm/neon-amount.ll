; A narrowing shift goes no further than the width of its result.
; run: -mtriple=armv7-linux-gnueabihf -mattr=+neon

define <8 x i8> @narrow(<8 x i16> %a) {
  %result = call <8 x i8> @llvm.arm.neon.vrshiftn.v8i8(<8 x i16> %a, <8 x i16> splat (i16 -9))
  ret <8 x i8> %result
}
