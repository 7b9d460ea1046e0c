declare hidden ghccc void @step(i32, i32, i32, i32)

define ghccc void @rotate(i32 %a, i32 %b, i32 %c, i32 %left) nounwind {
  %more = add i32 %a, 10
  tail call ghccc void @step(i32 %b, i32 %c, i32 %more, i32 %left)
  ret void
}
