; run: -mtriple=riscv32-unknown-elf -mattr=+c -filetype=asm -O2
; run: -mtriple=riscv64-unknown-elf -mattr=+c -filetype=asm -O2 -code-model=medium
; run: -mtriple=riscv64-linux-gnu -mattr=+c,+relax -filetype=asm -O2 -relocation-model=pic

@near = external hidden global [4 x i32]
@far = external global i32
@missing = extern_weak global i32
@own = external thread_local(localexec) global i32

declare void @next(ptr, ptr)

define void @f() nounwind {
  %value = load i32, ptr @far
  store i32 %value, ptr getelementptr (i32, ptr @near, i32 2)
  %own = call ptr @llvm.threadlocal.address(ptr @own)
  tail call void @next(ptr @missing, ptr %own)
  ret void
}
