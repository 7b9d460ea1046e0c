; Each part of `[4 x i64]` goes straight to or from its register, with no merges.
; run: aarch64 -stop-after=irtranslator
; run: aarch64 -stop-after=legalizer

declare [4 x i64] @callee([4 x i64])

define [4 x i64] @forward([4 x i64] %argument) {
  %result = call [4 x i64] @callee([4 x i64] %argument)
  ret [4 x i64] %result
}

define [4 x i64] @through_memory([4 x i64] %argument, ptr %to, ptr %from) {
  store [4 x i64] %argument, ptr %to
  %result = load [4 x i64], ptr %from
  ret [4 x i64] %result
}
