; An access adds its offset without wrapping, so only a sum that cannot wrap may become one.
@table = global [4 x i32] [i32 10, i32 20, i32 30, i32 40]
@format = constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define void @read(ptr %table, i32 %far) noinline {
  %below = getelementptr i8, ptr %table, i32 %far
  %back = getelementptr i8, ptr %below, i32 400004
  %a = load i32, ptr %back
  %inside = getelementptr inbounds i8, ptr %back, i32 4
  %b = load i32, ptr %inside
  %end = getelementptr inbounds i8, ptr %table, i32 16
  %last = getelementptr inbounds i8, ptr %end, i32 -4
  %c = load i32, ptr %last
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  ret void
}

define i32 @main() {
  call void @read(ptr @table, i32 -400000)
  ret i32 0
}
