; Each argument is within the limit, but a short signature could list any number of them.
; run: x86_64

define void @both([40000 x float] %first, [40000 x float] %second) {
  ret void
}
