; Two statepoints share a slot, and each pointer is loaded from it afterward.
; run: x86_64 -O2 -filetype=asm
; run: aarch64 -O2 -stop-after=legalizer

declare i64 @poll(i64)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare i64 @llvm.experimental.gc.result.i64(token)

define ptr addrspace(1) @f(ptr addrspace(1) %object) nounwind gc "coreclr" {
  %first = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 1, i32 0, ptr elementtype(i64 (i64)) @poll, i32 1, i32 0, i64 7, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object) ]
  %result = call i64 @llvm.experimental.gc.result.i64(token %first)
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %first, i32 0, i32 0)
  %second = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 2, i32 12, ptr elementtype(void ()) null, i32 0, i32 1, i32 0, i32 0) [ "gc-transition"(ptr @f), "deopt"(i64 %result), "gc-live"(ptr addrspace(1) %moved) ]
  %again = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %second, i32 0, i32 0)
  ret ptr addrspace(1) %again
}
