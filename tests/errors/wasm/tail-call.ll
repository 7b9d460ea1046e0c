; run: -mtriple=wasm32
; run: -mtriple=wasm32 -mattr=+tail-call -stop-after=regalloc
define i32 @f(ptr %callee) {
  %result = musttail call i32 %callee(ptr %callee)
  ret i32 %result
}
