; Arguments and results that involve memory.
; run: mips -stop-after=legalizer

declare void @callee(...)
declare void @llvm.va_start.p0(ptr)

define void @sret_comes_back(ptr sret([8 x i32]) %result, float %f) {
  store float %f, ptr %result
  ret void
}

define [4 x i32] @four_words_fit() {
  ret [4 x i32] [i32 1, i32 2, i32 3, i32 4]
}

define { float, double } @two_floats_fit() {
  ret { float, double } zeroinitializer
}

define [5 x i32] @five_words_are_demoted(float %f) {
  ret [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5]
}

define void @byval_is_split(ptr %p) {
  call void @callee(i32 1, ptr byval([5 x i32]) align 4 %p, i32 2)
  ret void
}

define void @byval_is_aligned(ptr %p) {
  call void @callee(i32 1, ptr byval([2 x i64]) align 8 %p)
  ret void
}

define i32 @byval_is_joined(i32 %a, ptr byval([5 x i32]) align 4 %p) {
  %last = getelementptr i32, ptr %p, i32 4
  %value = load i32, ptr %last
  ret i32 %value
}

define void @unnamed_registers_go_home(ptr %list, ...) {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}
