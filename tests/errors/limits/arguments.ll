; One byte more than 1 GiB.
; run: x86_64

declare void @use(ptr)

define void @pass(ptr %area) {
  call void @use(ptr byval([1073741825 x i8]) %area)
  ret void
}
