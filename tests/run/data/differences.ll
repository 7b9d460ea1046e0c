; Differences of addresses: within a section, and from a table to another section.
; also: asm sections

@one = private constant [4 x i8] c"one\00"
@two = internal global [8 x i8] c"one two\00"
@relative = internal constant [2 x i32] [
  i32 sub (i32 ptrtoint (ptr @one to i32), i32 ptrtoint (ptr @relative to i32)),
  i32 trunc (i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @two, i32 4) to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
]
@length = global i32 sub (i32 ptrtoint (ptr getelementptr (i8, ptr @two, i32 7) to i32), i32 ptrtoint (ptr @two to i32))
@format = private constant [10 x i8] c"%s %s %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %first_offset = load volatile i32, ptr @relative
  %second_offset = load volatile i32, ptr getelementptr (i32, ptr @relative, i32 1)
  %first = getelementptr i8, ptr @relative, i32 %first_offset
  %second = getelementptr i8, ptr @relative, i32 %second_offset
  %length = load i32, ptr @length
  call i32 (ptr, ...) @printf(ptr @format, ptr %first, ptr %second, i32 %length)
  ret i32 0
}
