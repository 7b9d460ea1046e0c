; A function that signs its return address can jump to one with more stack arguments, or fewer.
; `llc` authenticates with the wrong stack pointer there.
; targets: aarch64
; host: qemu
; also: asm

@format = private constant [5 x i8] c"%ld\0A\00"
@next = global ptr @many

declare i32 @printf(ptr, ...)

define tailcc i64 @many([8 x i64] %unused, i64 %left, i64 %sum, i64 %step) #0 {
  %done = icmp eq i64 %left, 0
  br i1 %done, label %end, label %again
end:
  ret i64 %sum
again:
  %less = sub i64 %left, 1
  %more = add i64 %sum, %step
  %result = tail call tailcc i64 @direct(i64 %less, i64 %more)
  ret i64 %result
}

define tailcc i64 @direct(i64 %left, i64 %sum) #0 {
  %odd = trunc i64 %left to i1
  br i1 %odd, label %across, label %grow
across:
  %other = tail call tailcc i64 @indirect(i64 %left, i64 %sum)
  ret i64 %other
grow:
  %result = tail call tailcc i64 @many([8 x i64] zeroinitializer, i64 %left, i64 %sum, i64 1)
  ret i64 %result
}

define tailcc i64 @indirect(i64 %left, i64 %sum) #1 {
  %callee = load volatile ptr, ptr @next
  %result = musttail call tailcc i64 %callee([8 x i64] poison, i64 %left, i64 %sum, i64 1000)
  ret i64 %result
}

define i32 @main() {
  %sum = call tailcc i64 @direct(i64 10000, i64 0)
  call i32 (ptr, ...) @printf(ptr @format, i64 %sum)
  ret i32 0
}

attributes #0 = { "sign-return-address"="all" }
attributes #1 = { "sign-return-address"="all" "sign-return-address-key"="b_key" }
