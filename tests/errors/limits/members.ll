; One member more than an aggregate value can have.
; run: x86_64

define void @copy(ptr %from, ptr %to) {
  %value = load [65537 x i8], ptr %from
  store [65537 x i8] %value, ptr %to
  ret void
}
