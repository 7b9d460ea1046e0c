; targets: x86_64 i686 aarch64
; Control passes to and fro between this module and llc's.
@format = constant [13 x i8] c"%d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)
declare void @exit(i32)
declare ghccc void @rotate(i32, i32, i32, i32)
@next = global ptr @rotate

define hidden ghccc void @step(i32 %a, i32 %b, i32 %c, i32 %left) nounwind {
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %left)
  %done = icmp eq i32 %left, 0
  br i1 %done, label %end, label %again
end:
  call void @exit(i32 0)
  unreachable
again:
  %fewer = sub i32 %left, 1
  %code = load ptr, ptr @next
  tail call ghccc void %code(i32 %a, i32 %b, i32 %c, i32 %fewer)
  ret void
}

define i32 @main() nounwind {
  call ghccc void @step(i32 1, i32 2, i32 3, i32 4)
  unreachable
}
