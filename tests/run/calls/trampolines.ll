; targets: x86_64 i686 aarch64
; ldflags: -zexecstack
; skip: jit, which gives no executable stack
@format = constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define internal i32 @add(ptr nest %host, i32 %x) {
  %k = load i32, ptr %host
  %sum = add i32 %k, %x
  ret i32 %sum
}

define i32 @main() {
  %k = alloca i32
  %room = alloca [40 x i8], align 16
  store i32 40, ptr %k
  call void @llvm.init.trampoline(ptr %room, ptr @add, ptr %k)
  %f = call ptr @llvm.adjust.trampoline(ptr %room)
  %sum = call i32 %f(i32 2)
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
