; With NEON a vector travels in whole registers if widening its lanes, or adding some, makes it fill
; them. Otherwise it goes lane by lane.
; run: -mtriple=armv7-linux-gnueabihf -mattr=+neon -stop-after=legalizer
; run: armv7 -stop-after=legalizer

define void @quad(float %first, <4 x i32> %vector, float %back_filled) {
  ret void
}

define void @wider_lanes(<2 x i8> %vector) {
  ret void
}

define void @more_lanes(<3 x float> %vector) {
  ret void
}

define void @neither(<3 x i8> %vector) {
  ret void
}

define void @doublewords(<3 x i64> %vector) {
  ret void
}
