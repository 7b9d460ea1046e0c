; Each part of `[1 x double]` goes straight to or from its register, with no merges.
; run: aarch64 -stop-after=irtranslator
; run: aarch64 -stop-after=legalizer

declare [1 x double] @callee([1 x double])

define [1 x double] @forward([1 x double] %argument) {
  %result = call [1 x double] @callee([1 x double] %argument)
  ret [1 x double] %result
}

define [1 x double] @through_memory([1 x double] %argument, ptr %to, ptr %from) {
  store [1 x double] %argument, ptr %to
  %result = load [1 x double], ptr %from
  ret [1 x double] %result
}
