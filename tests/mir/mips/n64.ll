; How n64 reaches symbols, and where a word gets its sign.
; run: mips64el -O2 -filetype=asm -relocation-model=pic
; run: mips64el -O2 -filetype=asm -mattr=+noabicalls -mno-check-zero-division

@shared = external global i32
@own = internal global [4 x i64] zeroinitializer

declare signext i32 @outside(i32 signext)

define i64 @leaf(i64 %wide, i32 signext %extended, i32 %bare) nounwind {
  %low = trunc i64 %wide to i32
  %sum = add i32 %extended, %bare
  %quotient = sdiv i32 %low, %sum
  store i32 %quotient, ptr @shared
  %result = sext i32 %quotient to i64
  ret i64 %result
}

define signext i32 @caller() nounwind {
  %wide = load i64, ptr getelementptr (i8, ptr @own, i64 8)
  %low = trunc i64 %wide to i32
  %first = call i32 @outside(i32 signext %low)
  %second = musttail call signext i32 @last()
  ret i32 %second
}

declare signext i32 @last()
