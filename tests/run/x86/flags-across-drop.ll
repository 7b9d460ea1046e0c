; An x87 comparison pops its operand between setting the flags and branching on them. A zero that
; moves there from an edge must not become `xor`.
; targets: i686

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %value) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

define void @count(double %a, double %b) noinline {
entry:
  %less = fcmp olt double %a, %b
  br i1 %less, label %up, label %down
up:
  %i = phi i32 [ 0, %entry ], [ %after, %down ]
  call void @show(i32 1)
  %next = add i32 %i, 1
  br label %down
down:
  %j = phi i32 [ 0, %entry ], [ %next, %up ]
  call void @show(i32 %j)
  %after = add i32 %j, 2
  %again = icmp ult i32 %after, 4
  br i1 %again, label %up, label %done
done:
  ret void
}

define i32 @main() {
  call void @count(double 1.0, double 2.0)
  call void @count(double 2.0, double 1.0)
  ret i32 0
}
