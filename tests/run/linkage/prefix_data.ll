; Prefix data lies just before a function's entry.
; also: asm sections

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define internal i32 @described() prefix <{ i32, i32 }> <{ i32 7, i32 123456 }> {
  ret i32 9
}

define i32 @main() {
  %address = ptrtoint ptr @described to i64
  %without_thumb_bit = and i64 %address, -2
  %entry = inttoptr i64 %without_thumb_bit to ptr
  %first_at = getelementptr i32, ptr %entry, i32 -2
  %second_at = getelementptr i32, ptr %entry, i32 -1
  %first = load i32, ptr %first_at, align 1
  %second = load i32, ptr %second_at, align 1
  %result = call i32 @described()
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, i32 %second, i32 %result)
  ret i32 0
}
