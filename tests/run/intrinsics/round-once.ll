; Results that go wrong if they are rounded twice, or if an exponent is cut to 32 bits.

@hex = private constant [6 x i8] c"%04x\0A\00"
@real = private constant [4 x i8] c"%a\0A\00"
declare i32 @printf(ptr, ...)

define internal void @fused(bfloat %a, bfloat %b, bfloat %c) noinline {
  %sum = call bfloat @llvm.fma.bf16(bfloat %a, bfloat %b, bfloat %c)
  %bits = bitcast bfloat %sum to i16
  %word = zext i16 %bits to i32
  call i32 (ptr, ...) @printf(ptr @hex, i32 %word)
  ret void
}

define internal void @scaled(double %value, i64 %exponent) noinline {
  %result = call double @llvm.ldexp.f64.i64(double %value, i64 %exponent)
  call i32 (ptr, ...) @printf(ptr @real, double %result)
  %power = call double @llvm.powi.f64.i64(double %value, i64 %exponent)
  call i32 (ptr, ...) @printf(ptr @real, double %power)
  ret void
}

define i32 @main() {
  ; 7 * 37 lies between 258 and 260, and 3 * 87 between 260 and 262.
  call void @fused(bfloat 7.0, bfloat 37.0, bfloat 0xR8001)
  call void @fused(bfloat 7.0, bfloat 37.0, bfloat 0.0)
  call void @fused(bfloat 3.0, bfloat 87.0, bfloat 0xR0100)
  call void @fused(bfloat 3.0, bfloat -87.0, bfloat 0xR0100)
  call void @fused(bfloat 0xR7F80, bfloat 2.0, bfloat -1.0)
  call void @fused(bfloat 0xR0001, bfloat 0xR0001, bfloat 1.0)
  call void @scaled(double 2.0, i64 -3)
  call void @scaled(double 2.0, i64 4294967297)
  call void @scaled(double -1.0, i64 -4294967295)
  call void @scaled(double 0.5, i64 2147483648)
  ret i32 0
}
