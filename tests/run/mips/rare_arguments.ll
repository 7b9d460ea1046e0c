; Arguments that C does not produce go to llc's code, which passes them back to this file's.
; targets: mips mipsel mips64

@format = private constant [16 x i8] c"%x %x %x %x %x\0A\00"
@bytes = constant [23 x i8] c"abcdefghijklmnopqrstuvw", align 8

declare i32 @printf(ptr, ...)
declare void @via_tails(i24 inreg, i8 inreg signext, half, float, i16 inreg)
declare void @via_byval(i8, ptr byval([7 x i8]) align 1, ptr byval([23 x i8]) align 4, i32)
declare fastcc void @via_fast(ptr byval([7 x i8]) align 4, <3 x i8>, <3 x float>, <2 x i8>)
declare i32 @quads(i32, fp128, i32, fp128)
declare [5 x i8] @five_bytes()

define internal void @show(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret void
}

define void @tails(i24 inreg %a, i8 inreg signext %b, half %c, float %d, i16 inreg %e) {
  %a32 = zext i24 %a to i32
  %b32 = sext i8 %b to i32
  %c16 = bitcast half %c to i16
  %c32 = zext i16 %c16 to i32
  %d32 = bitcast float %d to i32
  %e32 = zext i16 %e to i32
  call void @show(i32 %a32, i32 %b32, i32 %c32, i32 %d32, i32 %e32)
  ret void
}

define void @byval(i8 %a, ptr byval([7 x i8]) align 1 %b, ptr byval([23 x i8]) align 4 %c, i32 %d) {
  %b0 = load i32, ptr %b, align 1
  %b.end = getelementptr i8, ptr %b, i32 3
  %b3 = load i32, ptr %b.end, align 1
  %c.seam = getelementptr i8, ptr %c, i32 2
  %c2 = load i32, ptr %c.seam, align 1
  %c.end = getelementptr i8, ptr %c, i32 19
  %c19 = load i32, ptr %c.end, align 1
  call void @show(i32 %b0, i32 %b3, i32 %c2, i32 %c19, i32 %d)
  ret void
}

define fastcc void @fast(ptr byval([7 x i8]) align 4 %a, <3 x i8> %b, <3 x float> %c, <2 x i8> %d) {
  %a0 = load i32, ptr %a
  %b2 = extractelement <3 x i8> %b, i32 2
  %b32 = zext i8 %b2 to i32
  %c2 = extractelement <3 x float> %c, i32 2
  %c32 = bitcast float %c2 to i32
  %d0 = extractelement <2 x i8> %d, i32 0
  %d32 = zext i8 %d0 to i32
  call void @show(i32 %a0, i32 %b32, i32 %c32, i32 %d32, i32 0)
  ret void
}

define i32 @main() {
  ; llc stores the first four bytes of this result as a word, so the slot must not follow %odd.
  %odd = alloca i8, align 1
  store volatile i8 0, ptr %odd
  %five = call [5 x i8] @five_bytes()
  %fourth = extractvalue [5 x i8] %five, 3
  %fourth32 = zext i8 %fourth to i32
  call void @via_tails(i24 inreg 66051, i8 inreg signext -4, half 1.5, float 2.5, i16 inreg 1286)
  call void @via_byval(i8 1, ptr byval([7 x i8]) align 1 @bytes, ptr byval([23 x i8]) align 4 @bytes, i32 9)
  call fastcc void @via_fast(ptr byval([7 x i8]) align 4 @bytes, <3 x i8> <i8 1, i8 2, i8 3>, <3 x float> <float 1.0, float 2.0, float 3.0>, <2 x i8> <i8 4, i8 5>)
  %quads = call i32 @quads(i32 1, fp128 0xL00000000000000004000000000000000, i32 2, fp128 0xL00000000000000303FFF000000000000)
  call void @show(i32 %fourth32, i32 %quads, i32 0, i32 0, i32 0)
  ret i32 0
}
