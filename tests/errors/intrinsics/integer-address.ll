; An integer of another width stands where the intrinsic takes a pointer.
; run: x86_64
; run: armv7

define void @hint(i33 %address) {
  call void @llvm.prefetch.p0(i33 %address, i32 1, i32 0, i32 1)
  ret void
}
