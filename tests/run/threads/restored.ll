; An exchange that libatomic reports as failed has not happened, even if the value that it then reads
; is the expected one. The peer stands for a libatomic that loses every other race in that way.
; targets: armv5 mips mipsel

@cell = global i64 5, align 8
@format = private constant [19 x i8] c"%lld %d %lld %lld\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %result = cmpxchg ptr @cell, i64 5, i64 7 seq_cst seq_cst
  %old = extractvalue { i64, i1 } %result, 0
  %done = extractvalue { i64, i1 } %result, 1
  %flag = zext i1 %done to i32
  %before = atomicrmw add ptr @cell, i64 10 seq_cst
  %after = load volatile i64, ptr @cell
  call i32 (ptr, ...) @printf(ptr @format, i64 %old, i32 %flag, i64 %before, i64 %after)
  ret i32 0
}
