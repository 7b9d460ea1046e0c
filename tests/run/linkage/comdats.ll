; The linker keeps the first copy of a comdat, and drops ours with its constructor.
; also: asm sections gold lld

$shared = comdat any
$only_here = comdat any
$group = comdat any
$every_copy = comdat nodeduplicate

@shared = linkonce_odr global i32 2, comdat
@member = linkonce_odr constant i32 3, comdat($group)
@every_copy = internal global i32 4, comdat
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @construct, ptr @shared }]
@dropped = private constant [8 x i8] c"dropped\00"
@format = private constant [13 x i8] c"%d %d %d %d\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)

define internal void @construct() comdat($shared) {
  call i32 @puts(ptr @dropped)
  ret void
}

define linkonce_odr i32 @only_here() comdat {
  ret i32 5
}

define i32 @main() {
  %a = load i32, ptr @shared
  %b = load volatile i32, ptr @member
  %c = load i32, ptr @every_copy
  %d = call i32 @only_here()
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret i32 0
}
