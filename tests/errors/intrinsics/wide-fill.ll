; The value that `memset` repeats is a byte.
; run: armv7

define void @fill(ptr %to) {
  call void @llvm.memset.inline.p0.i32(ptr %to, i48 45, i32 3, i1 false)
  ret void
}
