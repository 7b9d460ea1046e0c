; Only a function that no other object can call may take a 256-bit vector under AVX.
; run: x86_64 -mattr=+avx

define internal <8 x float> @hidden(<8 x float> %value) {
  ret <8 x float> %value
}

define <8 x float> @visible(<8 x float> %value) {
  ret <8 x float> %value
}
