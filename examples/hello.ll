; Prints a greeting and the 30th Fibonacci number. It names no target, so it compiles for any.

@format = private unnamed_addr constant [35 x i8] c"Hello from Downhaul! fib(30) = %d\0A\00"

declare i32 @printf(ptr, ...)

define internal i32 @fib(i32 %n) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi i32 [ 0, %entry ], [ %b, %loop ]
  %b = phi i32 [ 1, %entry ], [ %sum, %loop ]
  %sum = add i32 %a, %b
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %loop, label %done

done:
  ret i32 %a
}

define i32 @main() {
  %value = call i32 @fib(i32 30)
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret i32 0
}
