; run: aarch64 -stop-after=improve
; run: aarch64 -filetype=asm

; Each array gets a pointer, one of which ends the loop. The accesses pair up and move their bases, and the
; constant is made once.
define void @scale(ptr %to, ptr %from, i64 %n) nounwind {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr [2 x i64], ptr %from, i64 %i
  %second = getelementptr i8, ptr %source, i64 8
  %a = load i64, ptr %source
  %b = load i64, ptr %second
  %product = mul i64 %a, 81985529216486895
  %sum = add i64 %product, %b
  %target = getelementptr i64, ptr %to, i64 %i
  store i64 %sum, ptr %target
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; With a second way out, the counter stays.
define void @search(ptr %from, i64 %n) nounwind {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %source = getelementptr [2 x i64], ptr %from, i64 %i
  %a = load i64, ptr %source
  %found = icmp eq i64 %a, 0
  br i1 %found, label %exit, label %latch
latch:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
