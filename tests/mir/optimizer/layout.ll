; The order of blocks, shared tails and tail calls.
; run: x86_64 -O2 -stop-after=prologepilog

define void @unlikely_blocks_come_last(i32 %a, ptr %address) nounwind {
entry:
  %odd = icmp ugt i32 %a, 5
  br i1 %odd, label %rare, label %join, !prof !0
rare:
  store volatile i32 1, ptr %address
  br label %join
join:
  store volatile i32 2, ptr %address
  ret void
}

define void @a_loop_ends_in_its_test(ptr %address) nounwind {
entry:
  br label %test
test:
  %value = load volatile i32, ptr %address
  %done = icmp ugt i32 %value, 5
  br i1 %done, label %exit, label %body
body:
  store volatile i32 1, ptr %address
  br label %test
exit:
  ret void
}

define void @tails_are_shared(i32 %a, ptr %address) nounwind {
entry:
  %big = icmp ugt i32 %a, 5
  br i1 %big, label %one, label %other
one:
  store volatile i32 1, ptr %address
  store volatile i32 7, ptr %address
  store volatile i32 8, ptr %address
  store volatile i32 9, ptr %address
  br label %exit
other:
  store volatile i32 2, ptr %address
  store volatile i32 7, ptr %address
  store volatile i32 8, ptr %address
  store volatile i32 9, ptr %address
  br label %exit
exit:
  ret void
}

define i32 @tail_call_through_a_phi(i32 %a) nounwind {
entry:
  %big = icmp ugt i32 %a, 5
  br i1 %big, label %call, label %exit
call:
  %result = tail call i32 @other(i32 %a)
  br label %exit
exit:
  %merged = phi i32 [ %result, %call ], [ 0, %entry ]
  ret i32 %merged
}

declare i32 @other(i32)

!0 = !{!"branch_weights", !"expected", i32 1, i32 2000}
