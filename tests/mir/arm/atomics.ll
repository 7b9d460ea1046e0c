; The instructions and routines are those of llc, with the help of Linux and without.
; run: -mtriple=armv7a-none-eabi
; run: -mtriple=armv6-none-eabi
; run: -mtriple=armv5te-linux-gnueabi
; run: -mtriple=armv5te-none-eabi
; run: -mtriple=armv5te-none-eabi -thread-model=single

define i32 @count(ptr %p) nounwind {
  %old = atomicrmw add ptr %p, i32 1 seq_cst
  ret i32 %old
}

define void @copy(ptr %from, ptr %device) nounwind {
  %pair = load atomic i64, ptr %from acquire, align 8
  store volatile i64 %pair, ptr %device, align 8
  %unused = load volatile i64, ptr %device, align 8
  ret void
}
