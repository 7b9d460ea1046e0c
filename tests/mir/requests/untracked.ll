; A callee without `endbr` is reached by `notrack`.
; run: x86_64

define void @both(ptr %plain, ptr %marked) nounwind {
  call void %plain() nocf_check
  call void %marked()
  tail call void %plain() nocf_check
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
