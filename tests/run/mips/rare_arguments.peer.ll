; Each function changes a value, so that the same mistake in both directions cannot cancel out.

declare void @tails(i24 inreg, i8 inreg signext, half, float, i16 inreg)
declare void @byval(i8, ptr byval([7 x i8]) align 1, ptr byval([23 x i8]) align 4, i32)
declare fastcc void @fast(ptr byval([7 x i8]) align 4, <3 x i8>, <3 x float>, <2 x i8>)

define void @via_tails(i24 inreg %a, i8 inreg signext %b, half %c, float %d, i16 inreg %e) {
  %a1 = add i24 %a, 1
  %e1 = add i16 %e, 1
  call void @tails(i24 inreg %a1, i8 inreg signext %b, half %c, float 4.5, i16 inreg %e1)
  ret void
}

define void @via_byval(i8 %a, ptr byval([7 x i8]) align 1 %b, ptr byval([23 x i8]) align 4 %c, i32 %d) {
  %b.last = getelementptr i8, ptr %b, i32 6
  store i8 %a, ptr %b.last
  call void @byval(i8 %a, ptr byval([7 x i8]) align 1 %b, ptr byval([23 x i8]) align 4 %c, i32 %d)
  ret void
}

define fastcc void @via_fast(ptr byval([7 x i8]) align 4 %a, <3 x i8> %b, <3 x float> %c, <2 x i8> %d) {
  %d1 = add <2 x i8> %d, <i8 16, i8 32>
  call fastcc void @fast(ptr byval([7 x i8]) align 4 %a, <3 x i8> %b, <3 x float> %c, <2 x i8> %d1)
  ret void
}

define i32 @quads(i32 %a, fp128 %b, i32 %c, fp128 %d) {
  %b.bits = bitcast fp128 %b to i128
  %d.bits = bitcast fp128 %d to i128
  %top = lshr i128 %b.bits, 96
  %sum = add i128 %top, %d.bits
  %low = trunc i128 %sum to i32
  %all = add i32 %low, %c
  ret i32 %all
}

define [5 x i8] @five_bytes() {
  ret [5 x i8] c"12345"
}
