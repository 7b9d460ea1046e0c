; run: x86_64 -stop-after=optimize-ir
declare void @out_of_bounds() noreturn
declare void @use(i64)

; The check goes, the product is hoisted, and the test moves to the bottom.
define void @checked(i64 %n, i64 %k) {
entry:
  br label %head
head:
  %i = phi i64 [0, %entry], [%next, %body]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %check, label %done
check:
  %is_outside = icmp uge i64 %i, %n
  br i1 %is_outside, label %fail, label %body
body:
  %square = mul i64 %k, %k
  call void @use(i64 %square)
  %next = add i64 %i, 1
  br label %head
fail:
  call void @out_of_bounds()
  unreachable
done:
  ret void
}

define void @unrolled() {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  call void @use(i64 %i)
  %next = add i64 %i, 2
  %more = icmp ult i64 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The total stays in a register, and the counter becomes as wide as an address.
define void @product(ptr noalias %total, ptr %items, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %place = getelementptr double, ptr %items, i32 %i
  %item = load double, ptr %place
  %old = load double, ptr %total
  %new = fmul double %old, %item
  store double %new, ptr %total
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @vectorised(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%total, %loop]
  %source = getelementptr i32, ptr %from, i64 %i
  %target = getelementptr i32, ptr %to, i64 %i
  %item = load i32, ptr %source
  store i32 %item, ptr %target
  %total = add i32 %sum, %item
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}

; The index falls, and is checked. The vector loop stops short of where the check would fail.
define void @backward(ptr noalias %to, ptr noalias %from, i64 %last, i64 %n) {
entry:
  br label %head
head:
  %i = phi i64 [0, %entry], [%next, %body]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %check, label %done
check:
  %at = sub i64 %last, %i
  %is_inside = icmp ult i64 %at, %n
  br i1 %is_inside, label %body, label %fail
body:
  %source = getelementptr i32, ptr %from, i64 %at
  %item = load i32, ptr %source
  %target = getelementptr i32, ptr %to, i64 %i
  store i32 %item, ptr %target
  %next = add i64 %i, 1
  br label %head
fail:
  call void @out_of_bounds()
  unreachable
done:
  ret void
}
