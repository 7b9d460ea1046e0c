; Optimisers carry integers in doubles, so moving one must change no bit. A plain `fld` and `fstp`
; would make this value quiet, as llc's code does on i686.
; targets: x86_64 i686

@source = global i64 u0x7ff0000000000001
@copy = global double 0.0
@format = constant [6 x i8] c"%llx\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main(i32 %count) {
  %loaded = load volatile double, ptr @source
  %alone = icmp eq i32 %count, 1
  br i1 %alone, label %choose, label %join
choose:
  %chosen = select i1 %alone, double %loaded, double 1.0
  br label %join
join:
  %value = phi double [ %chosen, %choose ], [ 2.0, %0 ]
  store volatile double %value, ptr @copy
  %bits = load volatile i64, ptr @copy
  call i32 (ptr, ...) @printf(ptr @format, i64 %bits)
  ret i32 0
}
