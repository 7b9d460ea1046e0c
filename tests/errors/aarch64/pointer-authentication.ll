; run: aarch64

define void @f() "ptrauth-calls" {
  ret void
}
