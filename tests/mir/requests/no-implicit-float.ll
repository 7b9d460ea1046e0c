; Integers stay out of float and vector registers.
; run: aarch64 -stop-after=legalizer
; run: i686 -stop-after=legalizer

define i32 @ones(ptr %p) nounwind noimplicitfloat {
  %pair = load atomic i64, ptr %p monotonic, align 8
  %word = trunc i64 %pair to i32
  %count = call i32 @llvm.ctpop.i32(i32 %word)
  ret i32 %count
}
