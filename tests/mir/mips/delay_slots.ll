; Optimised code sinks an instruction into a slot, or borrows one from where the branch may go.
; run: mipsel -O2 -filetype=asm -relocation-model=pic

@count = external global i32

declare i32 @outside(i32)

; The first load sinks past the second, unless both are volatile.
define i32 @sinks(ptr %p, ptr %q) nounwind {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %first = icmp eq i32 %b, 0
  br i1 %first, label %done, label %next
next:
  %c = load volatile i32, ptr %p
  %d = load volatile i32, ptr %q
  %second = icmp slt i32 %d, 0
  br i1 %second, label %done, label %last
last:
  store i32 %a, ptr %q
  br label %done
done:
  %result = phi i32 [%a, %0], [%c, %next], [%c, %last]
  ret i32 %result
}

; The branch that closes the loop takes a copy of its first instruction.
define i32 @borrows(ptr %table, i32 %key) nounwind {
entry:
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %loop]
  %place = getelementptr i8, ptr %table, i32 %index
  %next = load i32, ptr %place
  %again = icmp ult i32 %next, %key
  br i1 %again, label %loop, label %done
done:
  ret i32 %key
}

; $gp is reloaded only on the way to its use.
define i32 @reloads(i32 %a) nounwind {
  %b = call i32 @outside(i32 %a)
  %c = load i32, ptr @count
  %d = call i32 @outside(i32 %c)
  %small = icmp slt i32 %d, 9
  br i1 %small, label %stop, label %done
stop:
  call void @llvm.trap()
  unreachable
done:
  ret i32 %b
}
