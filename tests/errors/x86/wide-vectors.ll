; Only a function that no other object can call may take a 512-bit vector under AVX-512.
; run: x86_64 -mattr=+avx512f

define internal <16 x float> @hidden(<16 x float> %value) {
  ret <16 x float> %value
}

define <16 x float> @visible(<16 x float> %value) {
  ret <16 x float> %value
}
