; run: x86_64

define void @f() {
  call void asm "shl $0, %eax", "I"(i32 32)
  ret void
}
