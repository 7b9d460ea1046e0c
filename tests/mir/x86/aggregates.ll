; Each member of an aggregate goes straight to its register, and an x87 result through a cell.
; run: x86_64 -stop-after=legalizer
; run: x86_64 -stop-after=instruction-select

declare { double, i64, i32 } @pass({ double, i64, i32 })
define { double, i64, i32 } @forward({ double, i64, i32 } %value) {
  %result = call { double, i64, i32 } @pass({ double, i64, i32 } %value)
  ret { double, i64, i32 } %result
}

declare x86_fp80 @extended()
define x86_fp80 @negated() {
  %value = call x86_fp80 @extended()
  %result = fneg x86_fp80 %value
  ret x86_fp80 %result
}
