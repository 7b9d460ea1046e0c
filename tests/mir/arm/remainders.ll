; A remainder is the second result of the routine that divides, and never passes through memory.
; run: armv5 -stop-after=legalizer

define i32 @word(i32 %a, i32 %b) {
  %remainder = srem i32 %a, %b
  ret i32 %remainder
}

define i64 @doubleword(i64 %a, i64 %b) {
  %remainder = urem i64 %a, %b
  ret i64 %remainder
}

define i64 @pages(i64 %bytes) {
  %pages = sdiv i64 %bytes, 4096
  ret i64 %pages
}
