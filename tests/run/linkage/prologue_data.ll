; Prologue data is the first thing that a function runs: here a jump over four bytes.
; targets: x86_64 i686
; also: asm

@format = private constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(ptr, ...)

define internal i32 @tagged() prologue <{ i8, i8, i32 }> <{ i8 235, i8 4, i32 123456 }> {
  ret i32 9
}

define i32 @main() {
  %tag = load i32, ptr getelementptr (i8, ptr @tagged, i32 2), align 1
  %result = call i32 @tagged()
  call i32 (ptr, ...) @printf(ptr @format, i32 %tag, i32 %result)
  ret i32 0
}
