; targets: x86_64 i686
; also: asm
@format = constant [13 x i8] c"%d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %count = alloca i32
  store i32 2, ptr %count
  %one = call i8 @llvm.x86.atomic.sub.cc.i32(ptr %count, i32 1, i32 4)
  %none = call i8 @llvm.x86.atomic.sub.cc.i32(ptr %count, i32 1, i32 4)
  %sign = call i8 @llvm.x86.atomic.or.cc.i8(ptr %count, i8 -128, i32 8)
  %a = zext i8 %one to i32
  %b = zext i8 %none to i32
  %c = zext i8 %sign to i32
  %left = load i32, ptr %count
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %left)
  ret i32 0
}
