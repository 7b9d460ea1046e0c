; One lane more than fits in the bits of a vector.
; run: x86_64

define void @copy(ptr %from, ptr %to) {
  %value = load <8193 x i128>, ptr %from
  store <8193 x i128> %value, ptr %to
  ret void
}
