; run: -mtriple=riscv64-linux-gnu -mattr=+v
; run: -mtriple=riscv64-linux-gnu -mattr=+reserve-x10
; run: -mtriple=riscv64-linux-gnu -mcpu=sifive-e31
; run: -mtriple=riscv64-linux-gnu -code-model=large
; run: -mtriple=riscv64-linux-gnu -target-abi=ilp32
; run: -mtriple=riscv32-unknown-elf -mattr=+e -target-abi=ilp32
; run: -mtriple=riscv32-unknown-elf -mattr=+d -target-abi=ilp32e
; run: -mtriple=riscv32-unknown-elf -mattr=+reserve-x8 -frame-pointer=all
; run: -mtriple=aarch64-linux-gnu -target-abi=lp64d

define void @f() {
  ret void
}
