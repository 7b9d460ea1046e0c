; One lane more than a vector can have.
; run: x86_64

define void @copy(ptr %from, ptr %to) {
  %value = load <16385 x i8>, ptr %from
  store <16385 x i8> %value, ptr %to
  ret void
}
