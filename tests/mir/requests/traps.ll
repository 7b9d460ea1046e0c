; `nomerge` keeps each call's own address, and a sanitizer's trap holds its kind.
; run: x86_64
; run: i686
; run: aarch64

declare void @fail() nomerge noreturn nounwind

define void @check(i32 %a) nounwind {
  switch i32 %a, label %done [ i32 1, label %first  i32 70, label %second  i32 900, label %third
                               i32 5000, label %fourth ]
first:
  call void @llvm.ubsantrap(i8 200) nomerge
  unreachable
second:
  call void @llvm.ubsantrap(i8 200) nomerge
  unreachable
third:
  call void @fail()
  unreachable
fourth:
  call void @fail()
  unreachable
done:
  ret void
}
