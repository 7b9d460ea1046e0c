; The last bytes of a `byval` argument travel in a register when one is left, as GCC passes a struct.
; llc loses them.
; targets: armv7 thumbv7 armv5 thumbv5

@letters = private constant [15 x i8] c"abcdefghijklmn\00", align 4
@format = private constant [9 x i8] c"%.7s %d\0A\00"

declare i32 @printf(ptr, ...)
declare void @their_seven(ptr byval([7 x i8]) align 4, i32)
declare void @their_fourteen(ptr byval([14 x i8]) align 4, i32)
declare void @call_ours()

define void @our_seven(ptr byval([7 x i8]) align 4 %bytes, i32 %next) {
  call i32 (ptr, ...) @printf(ptr @format, ptr %bytes, i32 %next)
  ret void
}

define i32 @main() {
  call void @their_seven(ptr byval([7 x i8]) align 4 @letters, i32 1)
  call void @their_fourteen(ptr byval([14 x i8]) align 4 @letters, i32 2)
  call void @call_ours()
  ret i32 0
}
