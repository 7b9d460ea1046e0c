; Under minsize: a table of bytes, a shift for a test of bits, a division by its instruction, one base for
; far fields, and a push that makes room.
; run: cortex_m4 -O2 -filetype=asm
; run: cortex_m0 -O2 -filetype=asm

declare void @fill(ptr)

define i32 @choose(i32 %which, ptr %record) nounwind minsize {
entry:
  %local = alloca i32
  switch i32 %which, label %done [ i32 0, label %bits
                                   i32 1, label %divide
                                   i32 2, label %far
                                   i32 3, label %call ]
bits:
  %flags = load i32, ptr %record
  %bit = and i32 %flags, 1024
  %clear = icmp eq i32 %bit, 0
  br i1 %clear, label %done, label %call
divide:
  %number = load i32, ptr %record
  %tenth = udiv i32 %number, 10
  br label %done
far:
  %first = getelementptr i32, ptr %record, i32 9000
  %second = getelementptr i32, ptr %record, i32 9001
  %a = load i32, ptr %first
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  br label %done
call:
  call void @fill(ptr %local)
  br label %done
done:
  %result = phi i32 [ 7, %entry ], [ 8, %bits ], [ %tenth, %divide ], [ %sum, %far ], [ 9, %call ]
  ret i32 %result
}
