; With `nest` and four words of arguments, no register is left for an address, so `tail` is a call.
; targets: armv5 thumbv7 thumbv5

@format = private constant [7 x i8] c"%d %d\0A\00"
@callee = global ptr @sum

declare i32 @printf(ptr, ...)

define arm_aapcscc i32 @sum(ptr nest %chain, i32 %a, i32 %b, i32 %c, i32 %d) noinline {
  %base = ptrtoint ptr %chain to i32
  %ab = add i32 %a, %b
  %cd = mul i32 %c, %d
  %both = add i32 %ab, %cd
  %all = add i32 %both, %base
  ret i32 %all
}

define i32 @through_register(i32 %a) noinline {
  %callee = load volatile ptr, ptr @callee
  %result = tail call arm_aapcscc i32 %callee(ptr nest inttoptr (i32 1000 to ptr), i32 %a, i32 20, i32 3, i32 100)
  ret i32 %result
}

define i32 @far(i32 %a) noinline "target-features"="+long-calls" {
  %result = tail call arm_aapcscc i32 @sum(ptr nest inttoptr (i32 2000 to ptr), i32 %a, i32 20, i32 3, i32 100)
  ret i32 %result
}

define i32 @main() {
  %first = call i32 @through_register(i32 1)
  %second = call i32 @far(i32 2)
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, i32 %second)
  ret i32 0
}
