; run: -mtriple=thumbv7m-none-eabi
; run: -mtriple=thumbv8.1m.main-none-eabi -mcpu=cortex-m55

declare i32 @llvm.arm.qadd(i32, i32)

define i32 @needs_dsp(i32 %a) {
  %sum = call i32 @llvm.arm.qadd(i32 %a, i32 %a)
  ret i32 %sum
}

define <4 x i32> @passes_a_vector(<4 x i32> %a) {
  ret <4 x i32> %a
}
