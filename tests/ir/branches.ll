; run: x86_64 -stop-after=optimize-ir
declare void @first()
declare void @second()

define void @threaded(i1 %c, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @first()
  br label %join
join:
  %value = phi i32 [0, %side], [%x, %entry]
  %is_zero = icmp eq i32 %value, 0
  br i1 %is_zero, label %zero, label %done
zero:
  call void @second()
  br label %done
done:
  ret void
}

define i32 @is_digit(i32 %x) {
entry:
  %low = icmp sge i32 %x, 48
  br i1 %low, label %next, label %done
next:
  %high = icmp sle i32 %x, 57
  br i1 %high, label %yes, label %done
yes:
  call void @first()
  br label %done
done:
  %r = phi i32 [0, %entry], [0, %next], [1, %yes]
  ret i32 %r
}

define i32 @larger(i32 %x, i32 %y) {
entry:
  %less = icmp slt i32 %x, %y
  br i1 %less, label %other, label %done
other:
  br label %done
done:
  %r = phi i32 [%x, %entry], [%y, %other]
  ret i32 %r
}

define i32 @table(i32 %x) {
entry:
  switch i32 %x, label %done [i32 1, label %a  i32 2, label %b  i32 3, label %c  i32 5, label %a]
a:
  br label %done
b:
  br label %done
c:
  br label %done
done:
  %r = phi i32 [0, %entry], [300, %a], [17, %b], [4, %c]
  ret i32 %r
}
