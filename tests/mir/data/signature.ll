; run: x86_64 -filetype=asm

define void @checked() #0 section "a{b" prologue { i8 } { i8 144 } !other !1 !func_sanitize !0 {
  ret void
}

attributes #0 = { nounwind }

!0 = !{i32 -1056584962, i32 258}
!1 = !{}
