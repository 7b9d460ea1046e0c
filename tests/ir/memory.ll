; run: x86_64 -stop-after=optimize-ir
@flag = global i32 0
@limit = internal global i32 9
declare void @anything()
declare i32 @reads(ptr captures(none)) memory(argmem: read) nounwind willreturn

; Only the last store is left, and no load.
define i32 @forwarded(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %a = load i32, ptr %p
  %b = load i32, ptr @limit
  %sum = add i32 %a, %b
  store i32 %sum, ptr %p
  ret i32 %sum
}

define i32 @typed(ptr %p, ptr %q, ptr %bytes) {
  store i32 1, ptr %p, !tbaa !3
  store float 2.0, ptr %q, !tbaa !5
  %known = load i32, ptr %p, !tbaa !3
  store i8 0, ptr %bytes, !tbaa !6
  %unknown = load i32, ptr %p, !tbaa !3
  %sum = add i32 %known, %unknown
  ret i32 %sum
}

define i32 @calls(ptr %p) {
  store i32 1, ptr @flag
  %unused = call i32 @reads(ptr %p)
  %known = load i32, ptr @flag
  call void @anything()
  %unknown = load i32, ptr @flag
  %sum = add i32 %known, %unknown
  ret i32 %sum
}

; Nothing moves past an atomic or merges with one.
define i32 @atomics(ptr %p) {
  store i32 1, ptr %p
  %a = load atomic i32, ptr @flag acquire, align 4
  %b = load atomic i32, ptr @flag acquire, align 4
  %c = load i32, ptr %p
  store i32 2, ptr %p
  ret i32 %c
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!"float", !1, i64 0}
!5 = !{!4, !4, i64 0}
!6 = !{!1, !1, i64 0}
