; Calls in both directions, to and from llc's code.
; targets: x86_64

@seen = global [64 x i64] zeroinitializer, align 32
@format = constant [6 x i8] c"%llx \00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
declare void @their_calls(i32, double)

; Prints and clears what is not zero in @seen.
define void @show() {
  br label %word
word:
  %index = phi i32 [ 0, %0 ], [ %next, %step ]
  %place = getelementptr i64, ptr @seen, i32 %index
  %bits = load i64, ptr %place
  %is_zero = icmp eq i64 %bits, 0
  br i1 %is_zero, label %step, label %print
print:
  call i32 (ptr, ...) @printf(ptr @format, i64 %bits)
  store i64 0, ptr %place
  br label %step
step:
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %word, label %done
done:
  call i32 @putchar(i32 10)
  ret void
}

declare win64cc double @their_win64(i32, double, i64, float, x86_fp80, <4 x i32>, i8)
define win64cc double @our_win64(i32 %a, double %b, i64 %c, float %d, x86_fp80 %e, <4 x i32> %f, i8 %g) {
  store i32 %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store double %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store i64 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  store float %d, ptr getelementptr ([32 x i8], ptr @seen, i32 3)
  store x86_fp80 %e, ptr getelementptr ([32 x i8], ptr @seen, i32 4)
  store <4 x i32> %f, ptr getelementptr ([32 x i8], ptr @seen, i32 5)
  store i8 %g, ptr getelementptr ([32 x i8], ptr @seen, i32 6)
  call void @show()
  ret double 9.0
}

declare preserve_mostcc { i64, i64 } @their_most(i64, i64, i64)
define preserve_mostcc { i64, i64 } @our_most(i64 %a, i64 %b, i64 %c) {
  store i64 %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store i64 %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store i64 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  call void @show()
  ret { i64, i64 } { i64 8, i64 9 }
}

declare preserve_allcc i32 @their_all(i64)
define preserve_allcc i32 @our_all(i64 %a) {
  store i64 %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  call void @show()
  ret i32 9
}

declare preserve_nonecc i64 @their_none(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)
define preserve_nonecc i64 @our_none(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, i64 %k, i64 %l, i64 %m) {
  store i64 %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store i64 %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store i64 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  store i64 %d, ptr getelementptr ([32 x i8], ptr @seen, i32 3)
  store i64 %e, ptr getelementptr ([32 x i8], ptr @seen, i32 4)
  store i64 %f, ptr getelementptr ([32 x i8], ptr @seen, i32 5)
  store i64 %g, ptr getelementptr ([32 x i8], ptr @seen, i32 6)
  store i64 %h, ptr getelementptr ([32 x i8], ptr @seen, i32 7)
  store i64 %i, ptr getelementptr ([32 x i8], ptr @seen, i32 8)
  store i64 %j, ptr getelementptr ([32 x i8], ptr @seen, i32 9)
  store i64 %k, ptr getelementptr ([32 x i8], ptr @seen, i32 10)
  store i64 %l, ptr getelementptr ([32 x i8], ptr @seen, i32 11)
  store i64 %m, ptr getelementptr ([32 x i8], ptr @seen, i32 12)
  call void @show()
  ret i64 99
}

declare coldcc i32 @their_cold(i64, i64)
define coldcc i32 @our_cold(i64 %a, i64 %b) {
  store i64 %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store i64 %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  call void @show()
  ret i32 9
}

declare swiftcc [4 x i64] @their_swift(ptr swiftself, i64, ptr swiftasync)
define swiftcc [4 x i64] @our_swift(ptr swiftself %a, i64 %b, ptr swiftasync %c) {
  store ptr %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store i64 %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store ptr %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  call void @show()
  ret [4 x i64] [i64 5, i64 6, i64 7, i64 8]
}

declare tailcc [3 x double] @their_tail(i64, i64, i64, i64, i64, i64, i64, i64)
define tailcc [3 x double] @our_tail(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h) {
  store i64 %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store i64 %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store i64 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  store i64 %d, ptr getelementptr ([32 x i8], ptr @seen, i32 3)
  store i64 %e, ptr getelementptr ([32 x i8], ptr @seen, i32 4)
  store i64 %f, ptr getelementptr ([32 x i8], ptr @seen, i32 5)
  store i64 %g, ptr getelementptr ([32 x i8], ptr @seen, i32 6)
  store i64 %h, ptr getelementptr ([32 x i8], ptr @seen, i32 7)
  call void @show()
  ret [3 x double] [double 1.0, double 2.0, double 3.0]
}

declare [4 x float] @their_nest(ptr nest, i64, i64, i64, i64, i64, i128, i8)
define [4 x float] @our_nest(ptr nest %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i128 %g, i8 %h) {
  store ptr %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store i64 %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store i64 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  store i64 %d, ptr getelementptr ([32 x i8], ptr @seen, i32 3)
  store i64 %e, ptr getelementptr ([32 x i8], ptr @seen, i32 4)
  store i64 %f, ptr getelementptr ([32 x i8], ptr @seen, i32 5)
  store i128 %g, ptr getelementptr ([32 x i8], ptr @seen, i32 6)
  store i8 %h, ptr getelementptr ([32 x i8], ptr @seen, i32 7)
  call void @show()
  ret [4 x float] [float 1.0, float 2.0, float 3.0, float 4.0]
}

declare { x86_fp80, x86_fp80, fp128 } @their_floats(half, fp128, x86_fp80)
define { x86_fp80, x86_fp80, fp128 } @our_floats(half %a, fp128 %b, x86_fp80 %c) {
  store half %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store fp128 %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store x86_fp80 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  call void @show()
  ret { x86_fp80, x86_fp80, fp128 } { x86_fp80 0xK4000C000000000000000, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000070000000000000009 }
}

declare <2 x float> @their_vectors(<2 x i8>, <8 x i1>, <3 x i64>, <4 x i64>, <3 x float>)
define <2 x float> @our_vectors(<2 x i8> %a, <8 x i1> %b, <3 x i64> %c, <4 x i64> %d, <3 x float> %e) {
  store <2 x i8> %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store <8 x i1> %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store <3 x i64> %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  store <4 x i64> %d, ptr getelementptr ([32 x i8], ptr @seen, i32 3)
  store <3 x float> %e, ptr getelementptr ([32 x i8], ptr @seen, i32 4)
  call void @show()
  ret <2 x float> <float 1.0, float 2.0>
}

define void @our_calls(i32 %kept, double %also_kept) {
  %win64 = call win64cc double @their_win64(i32 1, double 2.0, i64 3, float 4.0, x86_fp80 0xK4000C000000000000000, <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i8 7)
  store double %win64, ptr @seen
  call void @show()
  %most = call preserve_mostcc { i64, i64 } @their_most(i64 1, i64 2, i64 3)
  store { i64, i64 } %most, ptr @seen
  call void @show()
  %all = call preserve_allcc i32 @their_all(i64 1)
  store i32 %all, ptr @seen
  call void @show()
  %none = call preserve_nonecc i64 @their_none(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12, i64 13)
  store i64 %none, ptr @seen
  call void @show()
  %cold = call coldcc i32 @their_cold(i64 1, i64 2)
  store i32 %cold, ptr @seen
  call void @show()
  %swift = call swiftcc [4 x i64] @their_swift(ptr swiftself inttoptr (i32 1 to ptr), i64 2, ptr swiftasync inttoptr (i32 3 to ptr))
  store [4 x i64] %swift, ptr @seen
  call void @show()
  %tail = call tailcc [3 x double] @their_tail(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8)
  store [3 x double] %tail, ptr @seen
  call void @show()
  %nest = call [4 x float] @their_nest(ptr nest inttoptr (i32 1 to ptr), i64 1, i64 2, i64 3, i64 4, i64 5, i128 -2, i8 9)
  store [4 x float] %nest, ptr @seen
  call void @show()
  %floats = call { x86_fp80, x86_fp80, fp128 } @their_floats(half 1.0, fp128 0xL00000000000000070000000000000009, x86_fp80 0xK4000C000000000000000)
  store { x86_fp80, x86_fp80, fp128 } %floats, ptr @seen
  call void @show()
  %vectors = call <2 x float> @their_vectors(<2 x i8> <i8 1, i8 2>, <8 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 1>, <3 x i64> <i64 3, i64 4, i64 5>, <4 x i64> <i64 6, i64 7, i64 8, i64 9>, <3 x float> <float 1.0, float 2.0, float 3.0>)
  store <2 x float> %vectors, ptr @seen
  call void @show()
  store i32 %kept, ptr @seen
  store double %also_kept, ptr getelementptr (i8, ptr @seen, i32 8)
  call void @show()
  ret void
}

declare win64cc double @their_variadic(i32, ...)
define win64cc double @our_variadic(i32 %count, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %first = load ptr, ptr %list
  %values = load [4 x double], ptr %first
  store [4 x double] %values, ptr @seen
  call void @show()
  ret double 1.0
}
declare void @their_variadic_call()

define i32 @main() {
  call void @our_calls(i32 77, double 7.0)
  call void @their_calls(i32 88, double 8.0)
  call win64cc double (i32, ...) @their_variadic(i32 4, double 1.0, double 2.0, double 3.0, double 4.0)
  call void @their_variadic_call()
  ret i32 0
}
