; targets: armv5 armv7 thumbv7
; The routine has the convention of `__gnu_mcount_nc`, and keeps the address that it is given.
module asm ".text; .align 2; .type __gnu_mcount_nc, %function"
module asm "__gnu_mcount_nc: ldr ip, [sp]; str ip, [r0]; mov ip, lr; pop {lr}; bx ip"

define i32 @counted(ptr %seen, i32 %x) noinline "instrument-function-entry-inlined"="llvm.arm.gnu.eabi.mcount" {
  %given = load volatile ptr, ptr %seen
  %caller = call ptr @llvm.returnaddress(i32 0)
  %is_wrong = icmp ne ptr %given, %caller
  %status = select i1 %is_wrong, i32 1, i32 %x
  ret i32 %status
}

define i32 @main() {
  %seen = alloca ptr
  store ptr null, ptr %seen
  %status = call i32 @counted(ptr %seen, i32 0)
  ret i32 %status
}
