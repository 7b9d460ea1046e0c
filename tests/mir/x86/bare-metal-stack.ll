; Off Linux, i686 keeps its stack aligned to four bytes, which also sets what `tailcc` pops.
; run: -mtriple=i686-unknown-elf -relocation-model=static -stop-after=prologepilog
; run: -mtriple=i686-linux-gnu -relocation-model=static -stop-after=prologepilog

declare void @use(ptr)

define tailcc void @aligned(i32 %a, i32 %b, i32 %c) nounwind {
  %local = alloca i64, align 8
  call void @use(ptr %local)
  ret void
}
