; Arguments that have registers of their own. `nest` comes in the register that the encoder
; otherwise uses for large offsets.
; targets: armv7 thumbv7 armv5 thumbv5

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)
declare arm_aapcscc i32 @theirs(ptr nest, i32, ptr swiftself)

define arm_aapcscc i32 @ours(ptr nest %chain, i32 %x, ptr swiftself %self) {
  %large = alloca [70000 x i8], align 64
  %far = getelementptr i8, ptr %large, i32 69996
  store volatile i32 %x, ptr %far
  %again = load volatile i32, ptr %far
  %result = call arm_aapcscc i32 @theirs(ptr nest %chain, i32 %again, ptr swiftself %self)
  ret i32 %result
}

define arm_aapcscc i32 @jump(ptr nest %chain, ptr %callee, i32 %x) {
  %result = musttail call arm_aapcscc i32 %callee(ptr nest %chain, ptr null, i32 %x)
  ret i32 %result
}

declare arm_aapcscc i32 @sum(ptr nest, ptr, i32)
declare i32 @call_ours()

define i32 @main() {
  %a = call arm_aapcscc i32 @ours(ptr nest inttoptr (i32 100 to ptr), i32 20, ptr swiftself inttoptr (i32 3 to ptr))
  %b = call i32 @call_ours()
  %c = call arm_aapcscc i32 @jump(ptr nest inttoptr (i32 700 to ptr), ptr @sum, i32 89)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  ret i32 0
}
