; The module's flags say how to probe the stack, for a function that does not.
; run: aarch64 -stop-after=prologepilog

define void @probed() nounwind {
  %buffer = alloca [600 x i8]
  store volatile i8 0, ptr %buffer
  ret void
}

define void @within_its_own_step() nounwind "stack-probe-size"="4096" {
  %buffer = alloca [600 x i8]
  store volatile i8 0, ptr %buffer
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 4, !"probe-stack", !"inline-asm"}
!1 = !{i32 8, !"stack-probe-size", i32 256}
