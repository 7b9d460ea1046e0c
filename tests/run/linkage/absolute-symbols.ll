; also: static
; ldflags: -fuse-ld=lld -B/usr/lib/llvm-22/bin -Wl,-z,execstack -Wl,--defsym=small=42,--defsym=zero=0,--defsym=large=0xf0000000
; skip: boards
; skip: riscv64, whose code models do not reach `@large`
; Symbols that the linker defines as numbers. In a position-independent program, GNU ld knows that
; they do not move only on x86.
@small = external hidden global i8, !absolute_symbol !0
@zero = external hidden global i8, !absolute_symbol !0
@large = external dso_local global i8, !absolute_symbol !1
@format = constant [10 x i8] c"%x %x %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %is_null = icmp eq ptr @zero, null
  %null = zext i1 %is_null to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 ptrtoint (ptr @small to i32), i32 ptrtoint (ptr @large to i32), i32 %null)
  ret i32 0
}

!0 = !{i64 0, i64 256}
!1 = !{i64 -1, i64 -1}
