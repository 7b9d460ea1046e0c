; Aliases of functions, of variables, of the inside of a variable, and of each other.
; also: asm static shared sections

@table = internal global [3 x i32] [i32 10, i32 20, i32 30]
@whole = alias [3 x i32], ptr @table
@second = weak alias i32, getelementptr (i32, ptr @table, i32 1)
@third = internal alias i32, getelementptr (i32, ptr @whole, i32 2)
@zero = global i32 0
@other_zero = private alias i32, ptr @zero
@visible = hidden alias i32 (i32), ptr @secret
@pointer = global ptr @visible
@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define private i32 @secret(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

define i32 @main() {
  %a = load i32, ptr @whole
  %b = load i32, ptr @second
  %c = load i32, ptr @third
  store volatile i32 4, ptr @zero
  %d = load volatile i32, ptr @other_zero
  %e = call i32 @visible(i32 4)
  %function = load ptr, ptr @pointer
  %f = call i32 %function(i32 5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f)
  ret i32 0
}
