; A vector of narrow integers stands where the intrinsic takes a vector of pointers.
; run: x86_64

define void @scatter(<2 x i32> %values, <2 x i8> %addresses, <2 x i1> %mask) {
  call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> %values, <2 x i8> %addresses, <2 x i1> %mask)
  ret void
}
