; Tail calls that need more stack than their caller had, and less, to and from `llc`'s code.
; targets: x86_64 i686 aarch64 armv7 thumbv7

@format = private constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(ptr, ...)
declare tailcc i32 @peer(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32)

define tailcc i32 @few(i32 %n, i32 %sum) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
end:
  ret i32 %sum
again:
  %next = sub i32 %n, 1
  %result = tail call tailcc i32 @many(i32 %next, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 %sum)
  ret i32 %result
}

define tailcc i32 @many(i32 %n, i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %a6, i32 %a7, i32 %a8, i32 %a9, i32 %a10, i32 %a11, i32 %a12, i32 %a13) {
  %aligned = alloca i32, align 64
  %sum = add i32 %a13, %a12
  store volatile i32 %sum, ptr %aligned
  %result = musttail call tailcc i32 @peer(i32 %n, i32 %a11, i32 %a10, i32 %a9, i32 %a8, i32 %a7, i32 %a6, i32 %a5, i32 %a4, i32 %a3, i32 %sum)
  ret i32 %result
}

define tailcc i32 @some(i32 %n, i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %a6, i32 %a7, i32 %a8, i32 %a9) "frame-pointer"="all" {
  %sum = xor i32 %a9, %a7
  %is_even = trunc i32 %n to i1
  br i1 %is_even, label %shrinks, label %grows
shrinks:
  %first = tail call tailcc i32 @few(i32 %n, i32 %sum)
  ret i32 %first
grows:
  %none = call tailcc i32 @few(i32 0, i32 %sum)
  %second = tail call tailcc i32 @most(i32 %n, i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %a6, i32 %a7, i32 %a8, i32 %a9, i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %a6, i32 %a7, i32 %a8, i32 %none)
  ret i32 %second
}

define tailcc i32 @most(i32 %n, i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %a6, i32 %a7, i32 %a8, i32 %a9, i32 %a10, i32 %a11, i32 %a12, i32 %a13, i32 %a14, i32 %a15, i32 %a16, i32 %a17, i32 %a18, i32 %a19) {
  %sum = add i32 %a19, %a18
  %result = tail call tailcc i32 @few(i32 %n, i32 %sum)
  ret i32 %result
}

define i32 @main(i32 %count) {
  %kept = alloca i32
  store volatile i32 %count, ptr %kept
  %result = call tailcc i32 @few(i32 500000, i32 7)
  %again = load volatile i32, ptr %kept
  call i32 (ptr, ...) @printf(ptr @format, i32 %result, i32 %again)
  ret i32 0
}
