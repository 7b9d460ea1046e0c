; Linux's objtool follows every branch, and reports what it cannot reach.
; run: x86_64 -O2 -code-model=kernel -relocation-model=static -filetype=asm

declare dso_local void @first() noreturn
declare dso_local void @second() noreturn

define void @nothing_follows_a_call_that_never_returns(i1 %which) nounwind optsize {
  br i1 %which, label %one, label %other
one:
  call void @first()
  unreachable
other:
  call void @second()
  unreachable
}

define void @no_table_goes_through_a_retpoline(i32 %key, ptr %place) nounwind "target-features"="+retpoline-external-thunk,+retpoline-indirect-branches" {
  switch i32 %key, label %end [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e]
a:
  store i8 1, ptr %place
  ret void
b:
  store i8 2, ptr %place
  ret void
c:
  store i8 3, ptr %place
  ret void
d:
  store i8 4, ptr %place
  ret void
e:
  store i8 5, ptr %place
  ret void
end:
  ret void
}
