; A function finds the GOT from its own address, even when two nops come before its code.
; targets: mips mips64el
; also: asm

@message = private constant [6 x i8] c"found\00"

declare i32 @puts(ptr)

define i32 @main() prologue [2 x i32] zeroinitializer {
  call i32 @puts(ptr @message)
  ret i32 0
}
