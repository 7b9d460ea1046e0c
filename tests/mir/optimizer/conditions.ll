; Comparisons join the branches and selects that use them.
; run: aarch64 -O2 -stop-after=legalizer

define i32 @a_branch_for_each_test(i32 %a, i32 %b) {
  %small = icmp ult i32 %a, 10
  %equal = icmp eq i32 %b, 7
  %both = select i1 %small, i1 %equal, i1 false
  br i1 %both, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 %a
}

define i32 @a_select_for_each_test(i32 %a, i32 %b) {
  %small = icmp ult i32 %a, 10
  %equal = icmp eq i32 %b, 7
  %either = or i1 %small, %equal
  %chosen = select i1 %either, i32 %a, i32 %b
  ret i32 %chosen
}

define i64 @sunk_and_widened(ptr %address, i32 %a) {
entry:
  %loaded = load i32, ptr %address
  %sum = add i32 %loaded, %a
  %small = icmp ult i32 %sum, 10
  br label %later
later:
  %signed = sext i32 %loaded to i64
  %unsigned = zext i32 %sum to i64
  %chosen = select i1 %small, i64 %signed, i64 %unsigned
  ret i64 %chosen
}
