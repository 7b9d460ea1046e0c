; Numbered, quoted and escaped names, and definitions that are not for this object.
; also: asm
; skip: optimize-ir, which takes this `@abs` for the library's

@0 = private global i32 1
@1 = internal global i32 2
@"with space, comma" = global i32 3
@"\01verbatim" = global i32 4
@"1starts_with_a_digit" = internal global i32 5
@"caf\C3\A9" = private global i32 6
@unused = external global i32
@note = private constant [5 x i8] c"note\00", section "llvm.metadata"
@llvm.compiler.used = appending global [1 x ptr] [ptr @"caf\C3\A9"], section "llvm.metadata"
@format = private constant [22 x i8] c"%d %d %d %d %d %d %d\0A\00"

declare i32 @printf(ptr, ...)
declare void @never_called()

define available_externally i32 @abs(i32 %x) {
  ret i32 0
}

define i32 @main() {
  %a = load i32, ptr @0
  %b = load i32, ptr @1
  %c = load i32, ptr @"with space, comma"
  %d = load i32, ptr @"\01verbatim"
  %e = load i32, ptr @"1starts_with_a_digit"
  %f = load i32, ptr @"caf\C3\A9"
  %g = call i32 @abs(i32 signext -7)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g)
  ret i32 0
}
