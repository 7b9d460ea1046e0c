define i32 @from_every_depth(ptr %function) {
  br label %again
again:
  %round = phi i32 [0, %0], [%next, %again]
  %faults = phi i32 [0, %0], [%more, %again]
  %room = alloca i8, i32 8
  store volatile i8 0, ptr %room
  %low = call i32 %function()
  %more = or i32 %faults, %low
  %next = add i32 %round, 1
  %done = icmp eq i32 %next, 4
  br i1 %done, label %end, label %again
end:
  ret i32 %more
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"override-stack-alignment", i32 8}
