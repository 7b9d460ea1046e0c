; An exception leaves a statement that may unwind, and a function whose text went to the assembler.
; targets: x86_64
; ldflags: -lstdc++

@_ZTIi = external constant ptr
@format = private constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(ptr, ...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare i32 @__gxx_personality_v0(...)

define internal void @throws() {
  %value = call i32 asm "movl $$7, $0", "=r,~{rbx},~{r12}"()
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  store i32 %value, ptr %exception
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

define i32 @main(i32 %count) personality ptr @__gxx_personality_v0 {
  invoke void asm sideeffect alignstack unwind "call ${0:P}", "s,~{memory}"(ptr @throws)
      to label %returned unwind label %caught
returned:
  ret i32 1
caught:
  %pair = landingpad { ptr, i32 } catch ptr @_ZTIi
  %exception = extractvalue { ptr, i32 } %pair, 0
  %place = call ptr @__cxa_begin_catch(ptr %exception)
  %value = load i32, ptr %place
  call i32 (ptr, ...) @printf(ptr @format, i32 %value, i32 %count)
  ret i32 0
}
