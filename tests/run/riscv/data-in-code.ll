; Data stays aligned when the linker shortens the code before it in its section.
; targets: riscv64
; also: asm lld

@format = constant [7 x i8] c"%d %d\0A\00"
@answer = constant i32 42, section ".text.mixed", align 64

declare i32 @printf(ptr, ...)

define internal void @nothing() {
  ret void
}

define i32 @main() section ".text.mixed" {
  call void @nothing()
  call void @nothing()
  %cell = alloca i32
  store volatile i32 ptrtoint (ptr @answer to i32), ptr %cell
  %address = load volatile i32, ptr %cell
  %low = and i32 %address, 63
  %value = load volatile i32, ptr @answer
  call i32 (ptr, ...) @printf(ptr @format, i32 %low, i32 %value)
  ret i32 0
}
