; run: x86_64 -stop-after=improve
; run: x86_64 -filetype=asm

declare i64 @work(i64)

; One product serves both elements, and the shift moves to the side that needs it.
define i64 @repeats(ptr %a, ptr %b, i64 %i, i1 %wanted) nounwind {
  %p = getelementptr [3 x i64], ptr %a, i64 %i
  %q = getelementptr [3 x i64], ptr %b, i64 %i
  %x = load i64, ptr %p
  store i64 %x, ptr %q
  %half = lshr i64 %x, 1
  br i1 %wanted, label %yes, label %no
yes:
  ret i64 %half
no:
  ret i64 0
}

; Where it is 0, the value itself stands in for that constant. That path builds no frame.
define i64 @early(i64 %value, i64 %addend) nounwind {
entry:
  %none = icmp eq i64 %value, 0
  br i1 %none, label %exit, label %slow
slow:
  %result = call i64 @work(i64 %value)
  %sum = add i64 %result, %addend
  br label %exit
exit:
  %answer = phi i64 [ 0, %entry ], [ %sum, %slow ]
  ret i64 %answer
}
