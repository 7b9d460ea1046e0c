; An x87 float has 10 bytes, padded to 12 or 16.
; targets: x86_64 i686
; also: asm

@one = global x86_fp80 0xK4000C90FDAA22168C235
@pair = global [2 x x86_fp80] [x86_fp80 0xK3FFF8000000000000000, x86_fp80 0xKC000A000000000000001]
@field = global { i8, x86_fp80, i8 } { i8 1, x86_fp80 0xK3FFF8000000000000001, i8 2 }

@heading = private constant [4 x i8] c"%d:\00"
@hex = private constant [6 x i8] c" %02x\00"

declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define internal void @dump(i32 %number, ptr %start, ptr %end) {
entry:
  call i32 (ptr, ...) @printf(ptr @heading, i32 %number)
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  %byte = load i8, ptr %at
  %wide = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @hex, i32 %wide)
  %next = getelementptr i8, ptr %at, i32 1
  %more = icmp ult ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  call i32 @putchar(i32 10)
  ret void
}

define i32 @main() {
  call void @dump(i32 0, ptr @one, ptr getelementptr (x86_fp80, ptr @one, i32 1))
  call void @dump(i32 1, ptr @pair, ptr getelementptr ([2 x x86_fp80], ptr @pair, i32 1))
  call void @dump(i32 2, ptr @field, ptr getelementptr ({ i8, x86_fp80, i8 }, ptr @field, i32 1))
  ret i32 0
}
