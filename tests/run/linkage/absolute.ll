; also: asm static shared lld
; Aliases of plain numbers keep all their bits, and do not move with the program.
@far = private alias i8, inttoptr (i64 140000000000042 to ptr)
@next = hidden alias i8, getelementptr (i8, ptr @far, i32 8)
@exported = alias i8, inttoptr (i32 4096 to ptr)
@nothing = internal alias i8, ptr null
@in_data = global [2 x ptr] [ptr @next, ptr @exported]
@format = constant [22 x i8] c"%x %x %x %x %x %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %first = load volatile ptr, ptr @in_data
  %second = load volatile ptr, ptr getelementptr (ptr, ptr @in_data, i32 1)
  %is_null = icmp eq ptr @nothing, null
  %null = zext i1 %is_null to i32
  %is_far = icmp eq ptr @far, inttoptr (i64 140000000000042 to ptr)
  %same = zext i1 %is_far to i32
  %a = ptrtoint ptr @far to i32
  %b = ptrtoint ptr @next to i32
  %c = ptrtoint ptr %first to i32
  %d = ptrtoint ptr @exported to i32
  %e = ptrtoint ptr %second to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %null, i32 %same)
  ret i32 0
}
