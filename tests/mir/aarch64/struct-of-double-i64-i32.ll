; Each part of `{double, i64, i32}` goes straight to or from its register, with no merges.
; run: aarch64 -stop-after=irtranslator
; run: aarch64 -stop-after=legalizer

declare {double, i64, i32} @callee({double, i64, i32})

define {double, i64, i32} @forward({double, i64, i32} %argument) {
  %result = call {double, i64, i32} @callee({double, i64, i32} %argument)
  ret {double, i64, i32} %result
}

define {double, i64, i32} @through_memory({double, i64, i32} %argument, ptr %to, ptr %from) {
  store {double, i64, i32} %argument, ptr %to
  %result = load {double, i64, i32}, ptr %from
  ret {double, i64, i32} %result
}
