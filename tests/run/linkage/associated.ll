; A linker that collects sections keeps a variable exactly when it keeps the associated one.
; targets: x86_64 armv7
; flags: -data-sections
; also: asm
; skip: optimize-ir, which leaves no use of `@used`
; ldflags: -Wl,--gc-sections -Wl,-z,start-stop-gc

@used = internal global i32 1
@unused = internal global i32 2
@kept = private global i32 10, section "records", !associated !0
@dropped = private global i32 20, section "records", !associated !1
@embedded = private constant i32 30, section ".embedded", !exclude !2
@__start_records = extern_weak hidden global i32
@__stop_records = extern_weak hidden global i32
@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %value = load i32, ptr @used
  %first = load i32, ptr @__start_records
  %start = ptrtoint ptr @__start_records to i32
  %stop = ptrtoint ptr @__stop_records to i32
  %bytes = sub i32 %stop, %start
  call i32 (ptr, ...) @printf(ptr @format, i32 %value, i32 %first, i32 %bytes)
  ret i32 0
}

!0 = !{ptr @used}
!1 = !{ptr @unused}
!2 = !{}
