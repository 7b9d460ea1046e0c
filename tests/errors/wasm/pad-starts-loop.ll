; run: -mtriple=wasm32 -mattr=+exception-handling
declare i32 @__gxx_wasm_personality_v0(...)
declare void @g()

define void @f() personality ptr @__gxx_wasm_personality_v0 {
entry:
  invoke void @g() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %retry
retry:
  invoke void @g() to label %done unwind label %dispatch
done:
  ret void
}
