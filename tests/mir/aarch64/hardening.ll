; run: aarch64 -filetype=asm

declare void @use(ptr)

define void @probed() uwtable "probe-stack"="inline-asm" "sign-return-address-key"="b_key" {
  %buffer = alloca [20000 x i8]
  call void @use(ptr %buffer)
  ret void
}

define void @leaf(ptr %callee) nounwind {
  tail call void %callee()
  ret void
}

define void @bare() naked nounwind {
  call void @llvm.trap()
  unreachable
}

define void @exempt() nounwind "branch-target-enforcement"="false" "sign-return-address"="none" {
  call void @use(ptr null)
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"branch-target-enforcement", i32 1}
!1 = !{i32 8, !"sign-return-address", i32 1}
