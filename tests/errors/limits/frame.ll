; One byte more than 2 GiB less 1 MiB.
; run: x86_64

declare void @use(ptr)

define void @deep() {
  %area = alloca [2146435073 x i8]
  call void @use(ptr %area)
  ret void
}
