; targets: x86_64 i686 aarch64 armv7 thumbv7 mips mipsel mips64el riscv64
; ldflags: -lm
; also: asm
@format = constant [10 x i8] c"%d %d %d\0A\00"
@positive = global double 1.5
@negative = global double -1.5
declare i32 @printf(ptr, ...)
declare i32 @lrint(double)

define void @show() {
  %mode = call i32 @llvm.get.rounding()
  %x = load volatile double, ptr @positive
  %y = load volatile double, ptr @negative
  %up = call i32 @lrint(double %x)
  %down = call i32 @lrint(double %y)
  call i32 (ptr, ...) @printf(ptr @format, i32 %mode, i32 %up, i32 %down)
  ret void
}

define void @show_in(i32 %mode) {
  call void @llvm.set.rounding(i32 %mode)
  call void @show()
  ret void
}

define i32 @main() {
  call void @show_in(i32 0)
  %whole = call i256 @llvm.get.fpenv.i256()
  call void @show_in(i32 2)
  %modes = call i64 @llvm.get.fpmode.i64()
  call void @show_in(i32 1)
  call void @llvm.set.rounding(i32 3)
  call void @show()
  call void @llvm.set.fpenv.i256(i256 %whole)
  call void @show()
  call void @llvm.reset.fpenv()
  call void @show()
  call void @llvm.set.fpmode.i64(i64 %modes)
  call void @show()
  call void @llvm.reset.fpmode()
  call void @show()
  ret i32 0
}
