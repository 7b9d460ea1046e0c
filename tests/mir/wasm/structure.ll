; run: -mtriple=wasm32 -mcpu=mvp -O2

; Values stay on the stack, and each parameter of the loop shares its argument's local.
define i32 @sum(ptr %p, i32 %n) {
entry:
  %none = icmp eq i32 %n, 0
  br i1 %none, label %done, label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %fewer, %loop ]
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %field = getelementptr inbounds i8, ptr %at, i32 4
  %value = load i32, ptr %field
  %more = add i32 %total, %value
  %next = load ptr, ptr %at
  %fewer = add i32 %left, -1
  %again = icmp ne i32 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %more, %loop ]
  ret i32 %result
}

; A load does not sink past the store that follows it.
define i32 @exchange(ptr %p) {
  %old = load i32, ptr %p
  store i32 1, ptr %p
  ret i32 %old
}

; A loop with two entries gets a dispatcher.
define void @irreducible(i1 zeroext %side, ptr %p) {
entry:
  br i1 %side, label %left, label %right
left:
  store volatile i32 1, ptr %p
  br label %right
right:
  store volatile i32 2, ptr %p
  br label %left
}
