; Values live across an `invoke` of setjmp keep their spill slots until its second return.
; skip: boards

@place = internal global [128 x i64] zeroinitializer, align 16
@before = internal global [14 x i32] [
  i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14]
@after = internal global [14 x i32] zeroinitializer
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
declare i32 @getpid()
declare i32 @__gcc_personality_v0(...)

define i32 @main() personality ptr @__gcc_personality_v0 {
  %kept = load volatile [14 x i32], ptr @before
  %turn = invoke i32 @_setjmp(ptr @place) to label %returned unwind label %pad
returned:
  %is_again = icmp ne i32 %turn, 0
  br i1 %is_again, label %again, label %first
again:
  store volatile [14 x i32] %kept, ptr @after
  %old = load i448, ptr @before, align 4
  %new = load i448, ptr @after, align 4
  %differs = icmp ne i448 %old, %new
  %status = zext i1 %differs to i32
  ret i32 %status
first:
  %others = load volatile [14 x i32], ptr @after
  call i32 @getpid()
  store volatile [14 x i32] %others, ptr @after
  call void @longjmp(ptr @place, i32 1)
  unreachable
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}
