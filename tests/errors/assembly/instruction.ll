; run: armv7 -filetype=obj

define void @f(i32 %x) {
  call void asm "nop\0Afrobnicate $0", "{r3}"(i32 %x)
  ret void
}
