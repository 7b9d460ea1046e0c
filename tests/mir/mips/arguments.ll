; The o32 argument rules, as a caller follows them.
; run: mips -stop-after=legalizer
; run: mipsel -stop-after=legalizer

declare void @callee(...)

; An i64 takes an even pair, with its halves in the order of memory. $a1 stays empty.
define void @pairs_are_even(i32 %a, i64 %b, i32 %c, i64 %d) {
  call void @callee(i32 1, i64 u0x0000000200000003, i32 4, i64 u0x0000000500000006)
  ret void
}

; Only the first two floats use $f12 and $f14, and they use up their words.
define void @leading_floats(float %a, double %b, float %c) {
  call void @callee(float %a, double %b, float %c)
  ret void
}

define void @third_float(float %a, float %b, float %c, float %d, float %e) {
  call void @callee(float %a, float %b, float %c, float %d, float %e)
  ret void
}

define void @floats_after_an_integer(i32 %a, float %b, double %c, double %d) {
  call void @callee(i32 %a, float %b, double %c, double %d)
  ret void
}

; In a variadic call, even a named leading float is in general registers.
define void @variadic_call(double %a, double %b) {
  call void (double, ...) @callee(double %a, double %b, i32 7)
  ret void
}

; A narrow value fills its whole stack slot, so on big endian it lies at the far end.
define void @narrow(i8 %a, i16 %b) {
  call void @callee(i8 signext %a, i8 zeroext %a, i64 0, i16 signext %b, i16 zeroext %b)
  ret void
}

; The tail of a struct lies at the start of its word.
define void @struct_tail(i24 inreg %a) {
  call void @callee(i32 inreg 1, i24 inreg %a)
  ret void
}

; A half is an integer. A bfloat is the float of the same value.
define void @short_floats(bfloat %a, half %b) {
  call void @callee(bfloat %a, half %b)
  ret void
}
