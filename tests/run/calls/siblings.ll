; An ordinary tail call is a jump if its stack arguments fit where its caller's were.
; As in `llc`, Thumb-1 makes none.
; skip: thumbv5 cortex_m0

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @turns(i32 %n, i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %a6, i32 %a7, i32 %a8, i32 %a9) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
end:
  %last = tail call i32 @last(i32 %a9, i32 %a8, i32 %a7, i32 %a6, i32 %a5, i32 %a4, i32 %a3, i32 %a2, i32 %a1, i32 %a0)
  ret i32 %last
again:
  %next = sub i32 %n, 1
  %result = tail call i32 @turns(i32 %next, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %a6, i32 %a7, i32 %a8, i32 %a9, i32 %a0)
  ret i32 %result
}

define i32 @last(i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %a6, i32 %a7, i32 %a8, i32 %a9) {
  %tens = mul i32 %a9, 10
  %result = add i32 %tens, %a8
  ret i32 %result
}

define i32 @main() {
  %result = call i32 @turns(i32 1000003, i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9)
  call i32 (ptr, ...) @printf(ptr @format, i32 %result)
  ret i32 0
}
