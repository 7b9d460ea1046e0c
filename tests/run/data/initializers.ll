; The bytes of every kind of constant, with their padding.
; also: asm

@bit = global i1 true
@byte = global i8 -3
@half_word = global i16 -12345
@word = global i32 305419896
@long = global i64 81985529216486895
@odd7 = global i7 -2
@odd24 = global i24 -70000
@odd33 = global i33 -4000000000
@odd65 = global i65 -2
@odd100 = global i100 633825300114114700748351602687
@wide = global i128 1339673755198158349044581307228491536
@wider = global i256 -81985529216486895
@half = global half 0xH3E01
@brain = global bfloat 0xR3FC1
@single = global float 0x3FF3C0CA40000000
@double = global double -0.0
@quad = global fp128 0xL0123456789ABCDEF4000921FB54442D1
@padded = global { i8, i32, i8, i64, i16 } { i8 1, i32 2, i8 3, i64 4, i16 5 }
@packed = global <{ i8, i32, i24, double }> <{ i8 1, i32 2, i24 3, double 1.5 }>
@partly_undefined = global { i32, i32, {}, [0 x i8], i8 } { i32 undef, i32 7, {} zeroinitializer, [0 x i8] undef, i8 poison }
@shorts = global [3 x i16] [i16 1, i16 -2, i16 772]
@floats = global [2 x float] [float 1.0, float -2.5]
@longs = global [2 x i64] [i64 1, i64 -256]
@bits = global [3 x i1] [i1 true, i1 false, i1 true]
@odd_elements = global [2 x i24] [i24 66051, i24 -2]
@nested = global [2 x { i8, [2 x i16] }] [{ i8, [2 x i16] } zeroinitializer, { i8, [2 x i16] } { i8 1, [2 x i16] [i16 2, i16 3] }]
@zeros = global [5 x i32] zeroinitializer
@lanes = global <4 x i32> <i32 1, i32 2, i32 3, i32 4>
@three_lanes = global <3 x i16> <i16 1, i16 undef, i16 3>
@splat = global <4 x i16> splat (i16 258)
@splat_double = global <2 x double> splat (double 0.1)
@mask = global <8 x i1> <i1 1, i1 1, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0>
@short_mask = global <3 x i1> <i1 1, i1 0, i1 0>
@long_mask = global <12 x i1> <i1 1, i1 0, i1 0, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 0, i1 1, i1 0>
@nibbles = global <4 x i4> <i4 1, i4 2, i4 3, i4 -4>
@odd_lanes = global <3 x i24> <i24 66051, i24 263430, i24 -2>
@wide_lanes = global <2 x i128> <i128 1, i128 -256>
@sum = global i32 add (i32 40, i32 2)
@narrowed = global i8 trunc (i32 513 to i8)
@as_bits = global i32 bitcast (float 1.0 to i32)
@as_lanes = global <2 x i32> bitcast (i64 4294967298 to <2 x i32>)
@from_lanes = global i32 bitcast (<2 x i16> <i16 1, i16 2> to i32)
@integer_address = global ptr inttoptr (i32 4096 to ptr)
@offset_of = global i32 ptrtoint (ptr getelementptr ({ i8, i64, [4 x i16] }, ptr null, i32 1, i32 2, i32 -1) to i32)

@heading = private constant [4 x i8] c"%d:\00"
@hex = private constant [6 x i8] c" %02x\00"

declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define internal void @dump(i32 %number, ptr %start, ptr %end) {
entry:
  call i32 (ptr, ...) @printf(ptr @heading, i32 %number)
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  %byte = load i8, ptr %at
  %wide = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @hex, i32 %wide)
  %next = getelementptr i8, ptr %at, i32 1
  %more = icmp ult ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  call i32 @putchar(i32 10)
  ret void
}

define i32 @main() {
  call void @dump(i32 0, ptr @bit, ptr getelementptr (i1, ptr @bit, i32 1))
  call void @dump(i32 1, ptr @byte, ptr getelementptr (i8, ptr @byte, i32 1))
  call void @dump(i32 2, ptr @half_word, ptr getelementptr (i16, ptr @half_word, i32 1))
  call void @dump(i32 3, ptr @word, ptr getelementptr (i32, ptr @word, i32 1))
  call void @dump(i32 4, ptr @long, ptr getelementptr (i64, ptr @long, i32 1))
  call void @dump(i32 5, ptr @odd7, ptr getelementptr (i7, ptr @odd7, i32 1))
  call void @dump(i32 6, ptr @odd24, ptr getelementptr (i24, ptr @odd24, i32 1))
  call void @dump(i32 7, ptr @odd33, ptr getelementptr (i33, ptr @odd33, i32 1))
  call void @dump(i32 8, ptr @odd65, ptr getelementptr (i65, ptr @odd65, i32 1))
  call void @dump(i32 9, ptr @odd100, ptr getelementptr (i100, ptr @odd100, i32 1))
  call void @dump(i32 10, ptr @wide, ptr getelementptr (i128, ptr @wide, i32 1))
  call void @dump(i32 11, ptr @wider, ptr getelementptr (i256, ptr @wider, i32 1))
  call void @dump(i32 12, ptr @half, ptr getelementptr (half, ptr @half, i32 1))
  call void @dump(i32 13, ptr @brain, ptr getelementptr (bfloat, ptr @brain, i32 1))
  call void @dump(i32 14, ptr @single, ptr getelementptr (float, ptr @single, i32 1))
  call void @dump(i32 15, ptr @double, ptr getelementptr (double, ptr @double, i32 1))
  call void @dump(i32 16, ptr @quad, ptr getelementptr (fp128, ptr @quad, i32 1))
  call void @dump(i32 17, ptr @padded, ptr getelementptr ({ i8, i32, i8, i64, i16 }, ptr @padded, i32 1))
  call void @dump(i32 18, ptr @packed, ptr getelementptr (<{ i8, i32, i24, double }>, ptr @packed, i32 1))
  call void @dump(i32 19, ptr @partly_undefined, ptr getelementptr ({ i32, i32, {}, [0 x i8], i8 }, ptr @partly_undefined, i32 1))
  call void @dump(i32 20, ptr @shorts, ptr getelementptr ([3 x i16], ptr @shorts, i32 1))
  call void @dump(i32 21, ptr @floats, ptr getelementptr ([2 x float], ptr @floats, i32 1))
  call void @dump(i32 22, ptr @longs, ptr getelementptr ([2 x i64], ptr @longs, i32 1))
  call void @dump(i32 23, ptr @bits, ptr getelementptr ([3 x i1], ptr @bits, i32 1))
  call void @dump(i32 24, ptr @odd_elements, ptr getelementptr ([2 x i24], ptr @odd_elements, i32 1))
  call void @dump(i32 25, ptr @nested, ptr getelementptr ([2 x { i8, [2 x i16] }], ptr @nested, i32 1))
  call void @dump(i32 26, ptr @zeros, ptr getelementptr ([5 x i32], ptr @zeros, i32 1))
  call void @dump(i32 27, ptr @lanes, ptr getelementptr (<4 x i32>, ptr @lanes, i32 1))
  call void @dump(i32 28, ptr @three_lanes, ptr getelementptr (<3 x i16>, ptr @three_lanes, i32 1))
  call void @dump(i32 29, ptr @splat, ptr getelementptr (<4 x i16>, ptr @splat, i32 1))
  call void @dump(i32 30, ptr @splat_double, ptr getelementptr (<2 x double>, ptr @splat_double, i32 1))
  call void @dump(i32 31, ptr @mask, ptr getelementptr (<8 x i1>, ptr @mask, i32 1))
  call void @dump(i32 32, ptr @short_mask, ptr getelementptr (<3 x i1>, ptr @short_mask, i32 1))
  call void @dump(i32 33, ptr @long_mask, ptr getelementptr (<12 x i1>, ptr @long_mask, i32 1))
  call void @dump(i32 34, ptr @nibbles, ptr getelementptr (<4 x i4>, ptr @nibbles, i32 1))
  call void @dump(i32 35, ptr @odd_lanes, ptr getelementptr (<3 x i24>, ptr @odd_lanes, i32 1))
  call void @dump(i32 36, ptr @wide_lanes, ptr getelementptr (<2 x i128>, ptr @wide_lanes, i32 1))
  call void @dump(i32 37, ptr @sum, ptr getelementptr (i32, ptr @sum, i32 1))
  call void @dump(i32 38, ptr @narrowed, ptr getelementptr (i8, ptr @narrowed, i32 1))
  call void @dump(i32 39, ptr @as_bits, ptr getelementptr (i32, ptr @as_bits, i32 1))
  call void @dump(i32 40, ptr @as_lanes, ptr getelementptr (<2 x i32>, ptr @as_lanes, i32 1))
  call void @dump(i32 41, ptr @from_lanes, ptr getelementptr (i32, ptr @from_lanes, i32 1))
  call void @dump(i32 42, ptr @integer_address, ptr getelementptr (ptr, ptr @integer_address, i32 1))
  call void @dump(i32 43, ptr @offset_of, ptr getelementptr (i32, ptr @offset_of, i32 1))
  ret i32 0
}
