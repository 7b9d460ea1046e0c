; One bit more than an integer can have.
; run: x86_64

define void @copy(ptr %from, ptr %to) {
  %value = load i16385, ptr %from
  store i16385 %value, ptr %to
  ret void
}
