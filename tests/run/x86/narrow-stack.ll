; Where callers keep only eight bytes of alignment, a frame that needs more realigns itself.
; targets: x86_64 i686
; flags: -mattr=+sse2

@count = global i32 3

declare i32 @from_every_depth(ptr)

define i32 @low_bits(ptr %address) noinline {
  %bits = ptrtoint ptr %address to i32
  %low = and i32 %bits, 15
  ret i32 %low
}

define i32 @fixed() {
  %vector = alloca <4 x i32>, align 16
  store volatile <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %vector, align 16
  %low = call i32 @low_bits(ptr %vector)
  ret i32 %low
}

define i32 @dynamic() {
  %count = load i32, ptr @count
  %words = alloca i64, i32 %count, align 16
  %low = call i32 @low_bits(ptr %words)
  ret i32 %low
}

define i32 @main() {
  %fixed = call i32 @from_every_depth(ptr @fixed)
  %dynamic = call i32 @from_every_depth(ptr @dynamic)
  %faults = or i32 %fixed, %dynamic
  ret i32 %faults
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"override-stack-alignment", i32 8}
