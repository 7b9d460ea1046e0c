; A handler keeps every register, and returns to where its kind of exception came from.
; run: armv5 -filetype=asm
; run: thumbv7 -filetype=asm

@count = external global i32
declare void @serve()

define void @irq() nounwind alignstack(8) "interrupt"="IRQ" {
  tail call void @serve()
  ret void
}

define void @call() nounwind "interrupt"="SWI" {
  store i32 1, ptr @count
  ret void
}
