; How symbols are reached, and what fills the delay slots.
; run: mips -filetype=asm -relocation-model=pic
; run: mips -filetype=asm -relocation-model=pic -mattr=+xgot
; run: mips -filetype=asm -relocation-model=static
; run: mips -filetype=asm -relocation-model=static -mattr=+noabicalls,+long-calls

@shared = external global i32
@own = internal global [4 x i32] zeroinitializer

declare i32 @outside(i32)

define i32 @caller(i32 %a, ptr %indirect) nounwind {
  %b = call i32 @outside(i32 1)
  store i32 %b, ptr getelementptr (i8, ptr @own, i32 8)
  %c = load i32, ptr @shared
  %d = call i32 %indirect(i32 %c)
  ret i32 %d
}
