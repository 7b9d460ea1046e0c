; Branches over more than the mebibyte that a Thumb conditional branch reaches, both ways.

@from = global <16000 x i32> splat (i32 3)
@to = global <16000 x i32> zeroinitializer

declare void @show(i64)

define void @accumulate(i32 %rounds) {
entry:
  %none = icmp eq i32 %rounds, 0
  br i1 %none, label %done, label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = load <16000 x i32>, ptr @from
  %b = load <16000 x i32>, ptr @to
  %sum = add <16000 x i32> %a, %b
  store <16000 x i32> %sum, ptr @to
  %next = add i32 %round, 1
  %again = icmp slt i32 %next, %rounds
  br i1 %again, label %loop, label %done

done:
  ret void
}

define void @run() {
  call void @accumulate(i32 0)
  call void @accumulate(i32 4)
  %last = load i32, ptr getelementptr (i32, ptr @to, i32 15999)
  %wide = zext i32 %last to i64
  call void @show(i64 %wide)
  ret void
}
