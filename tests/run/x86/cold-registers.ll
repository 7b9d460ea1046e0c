; A caller may keep a value in `r11` across a `coldcc` call.
; targets: x86_64

define internal coldcc void @rare() noinline {
  call void asm sideeffect "xorl %r11d, %r11d", "~{r11},~{flags}"()
  ret void
}

define i32 @main() {
  %kept = call i32 asm sideeffect "movl $$7, %r11d\0A\09call ${1:P}", "={r11},X,~{rax},~{memory}"(ptr @rare)
  %fault = sub i32 %kept, 7
  ret i32 %fault
}
