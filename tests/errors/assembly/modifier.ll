; run: aarch64

define void @f(i64 %x) {
  call void asm "neg ${0:d}, x1", "r"(i64 %x)
  ret void
}
