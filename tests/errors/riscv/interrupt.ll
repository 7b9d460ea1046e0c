; run: -mtriple=riscv32-unknown-elf

define void @f(i32 %cause) "interrupt"="machine" {
  ret void
}
