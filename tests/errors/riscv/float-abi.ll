; run: -mtriple=riscv64-linux-gnu
; run: -mtriple=riscv64-linux-gnu -target-abi=lp64

define void @f() "target-features"="+m,+f" {
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", !"lp64d"}
