; On i686, `inreg` puts a 16-bit float in an SSE register, and `fastcc` alone does not.
; run: i686 -mattr=+sse2 -stop-after=legalizer

declare fastcc void @take(half, half inreg)

define void @give() {
  call fastcc void @take(half 1.0, half inreg 2.0)
  ret void
}
