; A constrained conversion to 16 bits rounds as the mode says, also on overflow. The reference is
; llc's build for AArch64, whose instruction does that.
; targets: x86_64 aarch64

@format = private constant [6 x i8] c"%04x \00"
@values = private constant [12 x double] [
  double 1.0, double 0x3FF0010000000000, double 0x3FF0020000000000, double 0xBFF0060000000000,
  double 65504.0, double 65519.0, double 65520.0, double -1.0e300, double 1.0e-30, double -0.0,
  double 0xBE68000000000000, double 0x7FF0000000000000]

declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
declare i32 @fesetround(i32)

define internal void @show_all() strictfp {
entry:
  br label %next
next:
  %at = phi i32 [ 0, %entry ], [ %after, %next ]
  %place = getelementptr double, ptr @values, i32 %at
  %value = load double, ptr %place
  %short = call half @llvm.experimental.constrained.fptrunc.f16.f64(double %value, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %bits = bitcast half %short to i16
  %word = zext i16 %bits to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %word) strictfp
  %after = add i32 %at, 1
  %more = icmp ult i32 %after, 12
  br i1 %more, label %next, label %done
done:
  call i32 @putchar(i32 10) strictfp
  ret void
}

; The C library's numbers for the modes differ, so each is tried until the wanted one is in force.
define i32 @main() strictfp {
entry:
  br label %try
try:
  %count = phi i32 [ 0, %entry ], [ %after, %tried ]
  %field = and i32 %count, 3
  %is_high = and i32 %count, 4
  %further = mul i32 %is_high, 3
  %shift = add i32 %further, 10
  %number = shl i32 %field, %shift
  %failed = call i32 @fesetround(i32 %number) strictfp
  %mode = call i32 @llvm.get.rounding() strictfp
  %wanted = lshr i32 %count, 3
  %is_wanted = icmp eq i32 %mode, %wanted
  br i1 %is_wanted, label %found, label %tried
found:
  call void @show_all() strictfp
  %last = or i32 %count, 7
  br label %tried
tried:
  %done = phi i32 [ %count, %try ], [ %last, %found ]
  %after = add i32 %done, 1
  %more = icmp ult i32 %after, 32
  br i1 %more, label %try, label %end
end:
  ret i32 0
}
