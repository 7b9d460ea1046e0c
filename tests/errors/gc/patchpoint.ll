; run: x86_64
; run: x86_64 -mattr=+retpoline-indirect-calls
; run: aarch64
; run: armv7
declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)
define void @f() {
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 12, ptr inttoptr (i64 64 to ptr), i32 0)
  ret void
}
