; run: aarch64

define aarch64_vector_pcs void @f() {
  ret void
}
