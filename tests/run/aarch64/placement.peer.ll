@pattern = external global [512 x i8], align 64
@seen = external global [4096 x i8], align 64

declare void @report()

declare {<2 x i8>, <3 x i16>, <1 x float>, <2 x half>, <3 x i32>, <1 x half>, <8 x i1>} @ours_short_vectors(<1 x i8>, <2 x i8>, <3 x i8>, <4 x i8>, <5 x i8>, <12 x i8>, <2 x i16>, <3 x float>, <1 x i64>, <16 x i1>, <4 x i16>, <2 x bfloat>)

define {<2 x i8>, <3 x i16>, <1 x float>, <2 x half>, <3 x i32>, <1 x half>, <8 x i1>} @theirs_short_vectors(<1 x i8> %a0, <2 x i8> %a1, <3 x i8> %a2, <4 x i8> %a3, <5 x i8> %a4, <12 x i8> %a5, <2 x i16> %a6, <3 x float> %a7, <1 x i64> %a8, <16 x i1> %a9, <4 x i16> %a10, <2 x bfloat> %a11) {
  store <1 x i8> %a0, ptr getelementptr ([256 x i8], ptr @seen, i64 0)
  store <2 x i8> %a1, ptr getelementptr ([256 x i8], ptr @seen, i64 1)
  store <3 x i8> %a2, ptr getelementptr ([256 x i8], ptr @seen, i64 2)
  store <4 x i8> %a3, ptr getelementptr ([256 x i8], ptr @seen, i64 3)
  store <5 x i8> %a4, ptr getelementptr ([256 x i8], ptr @seen, i64 4)
  store <12 x i8> %a5, ptr getelementptr ([256 x i8], ptr @seen, i64 5)
  store <2 x i16> %a6, ptr getelementptr ([256 x i8], ptr @seen, i64 6)
  store <3 x float> %a7, ptr getelementptr ([256 x i8], ptr @seen, i64 7)
  store <1 x i64> %a8, ptr getelementptr ([256 x i8], ptr @seen, i64 8)
  store <16 x i1> %a9, ptr getelementptr ([256 x i8], ptr @seen, i64 9)
  store <4 x i16> %a10, ptr getelementptr ([256 x i8], ptr @seen, i64 10)
  store <2 x bfloat> %a11, ptr getelementptr ([256 x i8], ptr @seen, i64 11)
  call void @report()
  %result = load {<2 x i8>, <3 x i16>, <1 x float>, <2 x half>, <3 x i32>, <1 x half>, <8 x i1>}, ptr @pattern
  ret {<2 x i8>, <3 x i16>, <1 x float>, <2 x half>, <3 x i32>, <1 x half>, <8 x i1>} %result
}

define void @theirs_calls_short_vectors() {
  %a0 = load <1 x i8>, ptr getelementptr (i128, ptr @pattern, i64 0), align 16
  %a1 = load <2 x i8>, ptr getelementptr (i128, ptr @pattern, i64 1), align 16
  %a2 = load <3 x i8>, ptr getelementptr (i128, ptr @pattern, i64 2), align 16
  %a3 = load <4 x i8>, ptr getelementptr (i128, ptr @pattern, i64 3), align 16
  %a4 = load <5 x i8>, ptr getelementptr (i128, ptr @pattern, i64 4), align 16
  %a5 = load <12 x i8>, ptr getelementptr (i128, ptr @pattern, i64 5), align 16
  %a6 = load <2 x i16>, ptr getelementptr (i128, ptr @pattern, i64 6), align 16
  %a7 = load <3 x float>, ptr getelementptr (i128, ptr @pattern, i64 7), align 16
  %a8 = load <1 x i64>, ptr getelementptr (i128, ptr @pattern, i64 8), align 16
  %a9 = load <16 x i1>, ptr getelementptr (i128, ptr @pattern, i64 9), align 16
  %a10 = load <4 x i16>, ptr getelementptr (i128, ptr @pattern, i64 10), align 16
  %a11 = load <2 x bfloat>, ptr getelementptr (i128, ptr @pattern, i64 11), align 16
  %result = call {<2 x i8>, <3 x i16>, <1 x float>, <2 x half>, <3 x i32>, <1 x half>, <8 x i1>} @ours_short_vectors(<1 x i8> %a0, <2 x i8> %a1, <3 x i8> %a2, <4 x i8> %a3, <5 x i8> %a4, <12 x i8> %a5, <2 x i16> %a6, <3 x float> %a7, <1 x i64> %a8, <16 x i1> %a9, <4 x i16> %a10, <2 x bfloat> %a11)
  store {<2 x i8>, <3 x i16>, <1 x float>, <2 x half>, <3 x i32>, <1 x half>, <8 x i1>} %result, ptr @seen
  call void @report()
  ret void
}

declare {<3 x i64>, <8 x i32>, <3 x i8>} @ours_long_vectors(i32, <2 x i128>, <5 x i32>, <3 x double>, <16 x half>, <1 x fp128>, <32 x i8>, <5 x float>)

define {<3 x i64>, <8 x i32>, <3 x i8>} @theirs_long_vectors(i32 %a0, <2 x i128> %a1, <5 x i32> %a2, <3 x double> %a3, <16 x half> %a4, <1 x fp128> %a5, <32 x i8> %a6, <5 x float> %a7) {
  store i32 %a0, ptr getelementptr ([256 x i8], ptr @seen, i64 0)
  store <2 x i128> %a1, ptr getelementptr ([256 x i8], ptr @seen, i64 1)
  store <5 x i32> %a2, ptr getelementptr ([256 x i8], ptr @seen, i64 2)
  store <3 x double> %a3, ptr getelementptr ([256 x i8], ptr @seen, i64 3)
  store <16 x half> %a4, ptr getelementptr ([256 x i8], ptr @seen, i64 4)
  store <1 x fp128> %a5, ptr getelementptr ([256 x i8], ptr @seen, i64 5)
  store <32 x i8> %a6, ptr getelementptr ([256 x i8], ptr @seen, i64 6)
  store <5 x float> %a7, ptr getelementptr ([256 x i8], ptr @seen, i64 7)
  call void @report()
  %result = load {<3 x i64>, <8 x i32>, <3 x i8>}, ptr @pattern
  ret {<3 x i64>, <8 x i32>, <3 x i8>} %result
}

define void @theirs_calls_long_vectors() {
  %a0 = load i32, ptr getelementptr (i128, ptr @pattern, i64 0), align 16
  %a1 = load <2 x i128>, ptr getelementptr (i128, ptr @pattern, i64 1), align 16
  %a2 = load <5 x i32>, ptr getelementptr (i128, ptr @pattern, i64 2), align 16
  %a3 = load <3 x double>, ptr getelementptr (i128, ptr @pattern, i64 3), align 16
  %a4 = load <16 x half>, ptr getelementptr (i128, ptr @pattern, i64 4), align 16
  %a5 = load <1 x fp128>, ptr getelementptr (i128, ptr @pattern, i64 5), align 16
  %a6 = load <32 x i8>, ptr getelementptr (i128, ptr @pattern, i64 6), align 16
  %a7 = load <5 x float>, ptr getelementptr (i128, ptr @pattern, i64 7), align 16
  %result = call {<3 x i64>, <8 x i32>, <3 x i8>} @ours_long_vectors(i32 %a0, <2 x i128> %a1, <5 x i32> %a2, <3 x double> %a3, <16 x half> %a4, <1 x fp128> %a5, <32 x i8> %a6, <5 x float> %a7)
  store {<3 x i64>, <8 x i32>, <3 x i8>} %result, ptr @seen
  call void @report()
  ret void
}

declare {i32, i128, i192} @ours_wide_integers(i32, i192, i256, i8, i128, i16, i8, i24)

define {i32, i128, i192} @theirs_wide_integers(i32 %a0, i192 %a1, i256 %a2, i8 %a3, i128 %a4, i16 %a5, i8 %a6, i24 %a7) {
  store i32 %a0, ptr getelementptr ([256 x i8], ptr @seen, i64 0)
  store i192 %a1, ptr getelementptr ([256 x i8], ptr @seen, i64 1)
  store i256 %a2, ptr getelementptr ([256 x i8], ptr @seen, i64 2)
  store i8 %a3, ptr getelementptr ([256 x i8], ptr @seen, i64 3)
  store i128 %a4, ptr getelementptr ([256 x i8], ptr @seen, i64 4)
  store i16 %a5, ptr getelementptr ([256 x i8], ptr @seen, i64 5)
  store i8 %a6, ptr getelementptr ([256 x i8], ptr @seen, i64 6)
  store i24 %a7, ptr getelementptr ([256 x i8], ptr @seen, i64 7)
  call void @report()
  %result = load {i32, i128, i192}, ptr @pattern
  ret {i32, i128, i192} %result
}

define void @theirs_calls_wide_integers() {
  %a0 = load i32, ptr getelementptr (i128, ptr @pattern, i64 0), align 16
  %a1 = load i192, ptr getelementptr (i128, ptr @pattern, i64 1), align 16
  %a2 = load i256, ptr getelementptr (i128, ptr @pattern, i64 2), align 16
  %a3 = load i8, ptr getelementptr (i128, ptr @pattern, i64 3), align 16
  %a4 = load i128, ptr getelementptr (i128, ptr @pattern, i64 4), align 16
  %a5 = load i16, ptr getelementptr (i128, ptr @pattern, i64 5), align 16
  %a6 = load i8, ptr getelementptr (i128, ptr @pattern, i64 6), align 16
  %a7 = load i24, ptr getelementptr (i128, ptr @pattern, i64 7), align 16
  %result = call {i32, i128, i192} @ours_wide_integers(i32 %a0, i192 %a1, i256 %a2, i8 %a3, i128 %a4, i16 %a5, i8 %a6, i24 %a7)
  store {i32, i128, i192} %result, ptr @seen
  call void @report()
  ret void
}

declare [9 x i64] @ours_integer_blocks(i32, [1 x i128], [2 x ptr], [4 x i64], i32, [2 x i64] alignstack(16), [3 x i8], i32, [1 x i128])

define [9 x i64] @theirs_integer_blocks(i32 %a0, [1 x i128] %a1, [2 x ptr] %a2, [4 x i64] %a3, i32 %a4, [2 x i64] alignstack(16) %a5, [3 x i8] %a6, i32 %a7, [1 x i128] %a8) {
  store i32 %a0, ptr getelementptr ([256 x i8], ptr @seen, i64 0)
  store [1 x i128] %a1, ptr getelementptr ([256 x i8], ptr @seen, i64 1)
  store [2 x ptr] %a2, ptr getelementptr ([256 x i8], ptr @seen, i64 2)
  store [4 x i64] %a3, ptr getelementptr ([256 x i8], ptr @seen, i64 3)
  store i32 %a4, ptr getelementptr ([256 x i8], ptr @seen, i64 4)
  store [2 x i64] %a5, ptr getelementptr ([256 x i8], ptr @seen, i64 5)
  store [3 x i8] %a6, ptr getelementptr ([256 x i8], ptr @seen, i64 6)
  store i32 %a7, ptr getelementptr ([256 x i8], ptr @seen, i64 7)
  store [1 x i128] %a8, ptr getelementptr ([256 x i8], ptr @seen, i64 8)
  call void @report()
  %result = load [9 x i64], ptr @pattern
  ret [9 x i64] %result
}

define void @theirs_calls_integer_blocks() {
  %a0 = load i32, ptr getelementptr (i128, ptr @pattern, i64 0), align 16
  %a1 = load [1 x i128], ptr getelementptr (i128, ptr @pattern, i64 1), align 16
  %a2 = load [2 x ptr], ptr getelementptr (i128, ptr @pattern, i64 2), align 16
  %a3 = load [4 x i64], ptr getelementptr (i128, ptr @pattern, i64 3), align 16
  %a4 = load i32, ptr getelementptr (i128, ptr @pattern, i64 4), align 16
  %a5 = load [2 x i64], ptr getelementptr (i128, ptr @pattern, i64 5), align 16
  %a6 = load [3 x i8], ptr getelementptr (i128, ptr @pattern, i64 6), align 16
  %a7 = load i32, ptr getelementptr (i128, ptr @pattern, i64 7), align 16
  %a8 = load [1 x i128], ptr getelementptr (i128, ptr @pattern, i64 8), align 16
  %result = call [9 x i64] @ours_integer_blocks(i32 %a0, [1 x i128] %a1, [2 x ptr] %a2, [4 x i64] %a3, i32 %a4, [2 x i64] alignstack(16) %a5, [3 x i8] %a6, i32 %a7, [1 x i128] %a8)
  store [9 x i64] %result, ptr @seen
  call void @report()
  ret void
}

declare [4 x fp128] @ours_float_blocks([3 x float], [2 x <2 x float>], [4 x double], [3 x half], half, [2 x fp128], float, [2 x double] alignstack(16), [3 x float])

define [4 x fp128] @theirs_float_blocks([3 x float] %a0, [2 x <2 x float>] %a1, [4 x double] %a2, [3 x half] %a3, half %a4, [2 x fp128] %a5, float %a6, [2 x double] alignstack(16) %a7, [3 x float] %a8) {
  store [3 x float] %a0, ptr getelementptr ([256 x i8], ptr @seen, i64 0)
  store [2 x <2 x float>] %a1, ptr getelementptr ([256 x i8], ptr @seen, i64 1)
  store [4 x double] %a2, ptr getelementptr ([256 x i8], ptr @seen, i64 2)
  store [3 x half] %a3, ptr getelementptr ([256 x i8], ptr @seen, i64 3)
  store half %a4, ptr getelementptr ([256 x i8], ptr @seen, i64 4)
  store [2 x fp128] %a5, ptr getelementptr ([256 x i8], ptr @seen, i64 5)
  store float %a6, ptr getelementptr ([256 x i8], ptr @seen, i64 6)
  store [2 x double] %a7, ptr getelementptr ([256 x i8], ptr @seen, i64 7)
  store [3 x float] %a8, ptr getelementptr ([256 x i8], ptr @seen, i64 8)
  call void @report()
  %result = load [4 x fp128], ptr @pattern
  ret [4 x fp128] %result
}

define void @theirs_calls_float_blocks() {
  %a0 = load [3 x float], ptr getelementptr (i128, ptr @pattern, i64 0), align 16
  %a1 = load [2 x <2 x float>], ptr getelementptr (i128, ptr @pattern, i64 1), align 16
  %a2 = load [4 x double], ptr getelementptr (i128, ptr @pattern, i64 2), align 16
  %a3 = load [3 x half], ptr getelementptr (i128, ptr @pattern, i64 3), align 16
  %a4 = load half, ptr getelementptr (i128, ptr @pattern, i64 4), align 16
  %a5 = load [2 x fp128], ptr getelementptr (i128, ptr @pattern, i64 5), align 16
  %a6 = load float, ptr getelementptr (i128, ptr @pattern, i64 6), align 16
  %a7 = load [2 x double], ptr getelementptr (i128, ptr @pattern, i64 7), align 16
  %a8 = load [3 x float], ptr getelementptr (i128, ptr @pattern, i64 8), align 16
  %result = call [4 x fp128] @ours_float_blocks([3 x float] %a0, [2 x <2 x float>] %a1, [4 x double] %a2, [3 x half] %a3, half %a4, [2 x fp128] %a5, float %a6, [2 x double] alignstack(16) %a7, [3 x float] %a8)
  store [4 x fp128] %result, ptr @seen
  call void @report()
  ret void
}

declare preserve_nonecc {i64, double} @ours_none(i32, i128, [19 x i64], double, [3 x i64], i8, i64)

define preserve_nonecc {i64, double} @theirs_none(i32 %a0, i128 %a1, [19 x i64] %a2, double %a3, [3 x i64] %a4, i8 %a5, i64 %a6) {
  store i32 %a0, ptr getelementptr ([256 x i8], ptr @seen, i64 0)
  store i128 %a1, ptr getelementptr ([256 x i8], ptr @seen, i64 1)
  store [19 x i64] %a2, ptr getelementptr ([256 x i8], ptr @seen, i64 2)
  store double %a3, ptr getelementptr ([256 x i8], ptr @seen, i64 3)
  store [3 x i64] %a4, ptr getelementptr ([256 x i8], ptr @seen, i64 4)
  store i8 %a5, ptr getelementptr ([256 x i8], ptr @seen, i64 5)
  store i64 %a6, ptr getelementptr ([256 x i8], ptr @seen, i64 6)
  call void @report()
  %result = load {i64, double}, ptr @pattern
  ret {i64, double} %result
}

define void @theirs_calls_none() {
  %a0 = load i32, ptr getelementptr (i128, ptr @pattern, i64 0), align 16
  %a1 = load i128, ptr getelementptr (i128, ptr @pattern, i64 1), align 16
  %a2 = load [19 x i64], ptr getelementptr (i128, ptr @pattern, i64 2), align 16
  %a3 = load double, ptr getelementptr (i128, ptr @pattern, i64 3), align 16
  %a4 = load [3 x i64], ptr getelementptr (i128, ptr @pattern, i64 4), align 16
  %a5 = load i8, ptr getelementptr (i128, ptr @pattern, i64 5), align 16
  %a6 = load i64, ptr getelementptr (i128, ptr @pattern, i64 6), align 16
  %result = call preserve_nonecc {i64, double} @ours_none(i32 %a0, i128 %a1, [19 x i64] %a2, double %a3, [3 x i64] %a4, i8 %a5, i64 %a6)
  store {i64, double} %result, ptr @seen
  call void @report()
  ret void
}

declare preserve_mostcc i64 @ours_most([8 x i64], i32, double)

define preserve_mostcc i64 @theirs_most([8 x i64] %a0, i32 %a1, double %a2) {
  store [8 x i64] %a0, ptr getelementptr ([256 x i8], ptr @seen, i64 0)
  store i32 %a1, ptr getelementptr ([256 x i8], ptr @seen, i64 1)
  store double %a2, ptr getelementptr ([256 x i8], ptr @seen, i64 2)
  call void @report()
  %result = load i64, ptr @pattern
  ret i64 %result
}

define void @theirs_calls_most() {
  %a0 = load [8 x i64], ptr getelementptr (i128, ptr @pattern, i64 0), align 16
  %a1 = load i32, ptr getelementptr (i128, ptr @pattern, i64 1), align 16
  %a2 = load double, ptr getelementptr (i128, ptr @pattern, i64 2), align 16
  %result = call preserve_mostcc i64 @ours_most([8 x i64] %a0, i32 %a1, double %a2)
  store i64 %result, ptr @seen
  call void @report()
  ret void
}

declare preserve_allcc <4 x i32> @ours_all(<4 x i32>, i64)

define preserve_allcc <4 x i32> @theirs_all(<4 x i32> %a0, i64 %a1) {
  store <4 x i32> %a0, ptr getelementptr ([256 x i8], ptr @seen, i64 0)
  store i64 %a1, ptr getelementptr ([256 x i8], ptr @seen, i64 1)
  call void @report()
  %result = load <4 x i32>, ptr @pattern
  ret <4 x i32> %result
}

define void @theirs_calls_all() {
  %a0 = load <4 x i32>, ptr getelementptr (i128, ptr @pattern, i64 0), align 16
  %a1 = load i64, ptr getelementptr (i128, ptr @pattern, i64 1), align 16
  %result = call preserve_allcc <4 x i32> @ours_all(<4 x i32> %a0, i64 %a1)
  store <4 x i32> %result, ptr @seen
  call void @report()
  ret void
}

declare tailcc i32 @ours_popping([8 x i64], i8, i64, i32)

define tailcc i32 @theirs_popping([8 x i64] %a0, i8 %a1, i64 %a2, i32 %a3) {
  store [8 x i64] %a0, ptr getelementptr ([256 x i8], ptr @seen, i64 0)
  store i8 %a1, ptr getelementptr ([256 x i8], ptr @seen, i64 1)
  store i64 %a2, ptr getelementptr ([256 x i8], ptr @seen, i64 2)
  store i32 %a3, ptr getelementptr ([256 x i8], ptr @seen, i64 3)
  call void @report()
  %result = load i32, ptr @pattern
  ret i32 %result
}

define void @theirs_calls_popping() {
  %a0 = load [8 x i64], ptr getelementptr (i128, ptr @pattern, i64 0), align 16
  %a1 = load i8, ptr getelementptr (i128, ptr @pattern, i64 1), align 16
  %a2 = load i64, ptr getelementptr (i128, ptr @pattern, i64 2), align 16
  %a3 = load i32, ptr getelementptr (i128, ptr @pattern, i64 3), align 16
  %result = call tailcc i32 @ours_popping([8 x i64] %a0, i8 %a1, i64 %a2, i32 %a3)
  store i32 %result, ptr @seen
  call void @report()
  ret void
}

declare swiftcc [4 x i64] @ours_swift(ptr inreg swiftself, i64, ptr nest)

define swiftcc [4 x i64] @theirs_swift(ptr inreg swiftself %a0, i64 %a1, ptr nest %a2) {
  store ptr %a0, ptr getelementptr ([256 x i8], ptr @seen, i64 0)
  store i64 %a1, ptr getelementptr ([256 x i8], ptr @seen, i64 1)
  store ptr %a2, ptr getelementptr ([256 x i8], ptr @seen, i64 2)
  call void @report()
  %result = load [4 x i64], ptr @pattern
  ret [4 x i64] %result
}

define void @theirs_calls_swift() {
  %a0 = load ptr, ptr getelementptr (i128, ptr @pattern, i64 0), align 16
  %a1 = load i64, ptr getelementptr (i128, ptr @pattern, i64 1), align 16
  %a2 = load ptr, ptr getelementptr (i128, ptr @pattern, i64 2), align 16
  %result = call swiftcc [4 x i64] @ours_swift(ptr inreg swiftself %a0, i64 %a1, ptr nest %a2)
  store [4 x i64] %result, ptr @seen
  call void @report()
  ret void
}
