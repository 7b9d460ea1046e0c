; `exact` and `disjoint` let a division be a product, and an `or` a sum.
@format = constant [17 x i8] c"%lld %d %d %lld\0A\00"
@table = global [8 x i32] [i32 2, i32 3, i32 5, i32 7, i32 11, i32 13, i32 17, i32 19]
declare i32 @printf(ptr, ...)

define void @show(i32 %factor) noinline {
  %wide = sext i32 %factor to i64
  %a = mul i64 %wide, -24
  %b = sdiv exact i64 %a, -24
  %narrow = trunc i32 %factor to i8
  %low = and i8 %narrow, 1
  %c = mul i8 %low, 200
  %d = udiv exact i8 %c, 200
  %e = mul i8 %narrow, -12
  %f = sdiv exact i8 %e, 6
  %g = add i8 %d, %f
  %small = sext i8 %g to i32
  %even = and i32 %factor, 6
  %odd = or disjoint i32 %even, 1
  %place = getelementptr i32, ptr @table, i32 %odd
  %prime = load i32, ptr %place
  %bits = zext i32 %factor to i64
  %h = mul i64 %bits, 4000000000
  %i = udiv exact i64 %h, 4000000000
  call i32 (ptr, ...) @printf(ptr @format, i64 %b, i32 %small, i32 %prime, i64 %i)
  ret void
}

define i32 @main() {
  call void @show(i32 0)
  call void @show(i32 7)
  call void @show(i32 -9)
  call void @show(i32 10)
  ret i32 0
}
