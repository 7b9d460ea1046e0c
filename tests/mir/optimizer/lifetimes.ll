; Allocas share a slot only if no path has both alive.
; run: x86_64 -O2 -stop-after=legalizer

define void @one_after_the_other() {
  %small = alloca [16 x i8], align 16
  %large = alloca [64 x i8], align 4
  call void @llvm.lifetime.start(ptr %small)
  call void @use(ptr %small)
  call void @llvm.lifetime.end(ptr %small)
  call void @llvm.lifetime.start(ptr %large)
  call void @use(ptr %large)
  call void @llvm.lifetime.end(ptr %large)
  ret void
}

; In the order of the text they are apart, but `%kept` is alive when the loop comes round.
define void @alive_round_a_loop(i1 %again) {
entry:
  %brief = alloca i64
  %kept = alloca i64
  br label %loop
loop:
  call void @llvm.lifetime.start(ptr %brief)
  call void @use(ptr %brief)
  call void @llvm.lifetime.end(ptr %brief)
  call void @llvm.lifetime.start(ptr %kept)
  call void @use(ptr %kept)
  br i1 %again, label %loop, label %exit
exit:
  call void @llvm.lifetime.end(ptr %kept)
  ret void
}

declare void @use(ptr)
declare void @llvm.lifetime.start(ptr)
declare void @llvm.lifetime.end(ptr)
