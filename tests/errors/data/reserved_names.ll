; GNU as would take this name for the section.
; run: x86_64 -filetype=asm

declare void @.text()

define void @f() {
  call void @.text()
  ret void
}
