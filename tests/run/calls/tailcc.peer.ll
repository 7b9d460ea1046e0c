declare tailcc i32 @some(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32)

define tailcc i32 @peer(i32 %n, i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %a6, i32 %a7, i32 %a8, i32 %a9) {
  %result = tail call tailcc i32 @some(i32 %n, i32 %a8, i32 %a7, i32 %a6, i32 %a5, i32 %a4, i32 %a3, i32 %a2, i32 %a1, i32 %a0, i32 %a9)
  ret i32 %result
}
