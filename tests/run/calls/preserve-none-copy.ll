; A `byval` argument is the callee's own, though x86-64's `preserve_nonecc` passes only a pointer.
; In `llc`'s code, the callee changes its caller's memory.
; targets: x86_64 aarch64

@format = private constant [7 x i8] c"%d %d\0A\00"
@original = global [6 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6]

declare i32 @printf(ptr, ...)

define preserve_nonecc i32 @spoil(i8 %narrow, ptr byval([6 x i32]) %copy) noinline {
  store volatile i8 %narrow, ptr %copy
  %last = getelementptr i32, ptr %copy, i32 5
  %value = load i32, ptr %last
  ret i32 %value
}

define i32 @main() {
  %last = call preserve_nonecc i32 @spoil(i8 9, ptr byval([6 x i32]) @original)
  %first = load volatile i32, ptr @original
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, i32 %last)
  ret i32 0
}
