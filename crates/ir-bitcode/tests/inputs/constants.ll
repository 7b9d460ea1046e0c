; Every kind of constant, in the module's table and in a function's.
source_filename = "constants"

%pair = type { i8, %packed }
%packed = type <{ i8, i32 }>
%opaque = type opaque

@outside = external global %opaque
@integers = global { i1, i7, i8, i32, i64, i64 } { i1 true, i7 -1, i8 -128, i32 0, i64 -9223372036854775808, i64 9223372036854775807 }
@wide = global { i65, i128, i128, i128, i200 } { i65 -1, i128 1, i128 0, i128 -170141183460469231731687303715884105728, i200 -2 }
@floats = global { half, bfloat, float, double, double } { half 0xH3C01, bfloat 0xRBF81, float 0x7FF8000020000000, double -0.0, double 0.0 }
@long = global { x86_fp80, fp128, fp128 } { x86_fp80 0xKC000C90FDAA22168C235, fp128 0xL0123456789ABCDEF4000921FB54442D1, fp128 0xL00000000000000000000000000000000 }
@identifier = constant [6 x i8] c"a.B_9\00"
@ascii = constant [4 x i8] c"a b\00"
@binary = constant [3 x i8] c"\FF\01\00"
@unterminated = constant [3 x i8] c"a\00\80"
@halves = constant [2 x i16] [i16 -1, i16 2]
@words = constant <2 x i32> <i32 1, i32 -2>
@doubles = constant [2 x double] [double 1.0, double -2.5]
@shorts = constant [2 x half] [half 1.0, half -2.5]
@odd = constant [2 x i24] [i24 1, i24 -1]
@splat = constant <4 x i32> splat (i32 7)
@splats = constant { <2 x i128>, <2 x float>, <3 x i1> } { <2 x i128> splat (i128 -3), <2 x float> splat (float 1.5), <3 x i1> splat (i1 true) }
@holes = constant [3 x i32] [i32 1, i32 undef, i32 poison]
@zero = global [100 x %pair] zeroinitializer
@empty = global { {}, [0 x i8], i8 } { {} zeroinitializer, [0 x i8] zeroinitializer, i8 1 }
@nested = global [2 x %pair] [%pair { i8 1, %packed <{ i8 2, i32 3 }> }, %pair undef]
@itself = global ptr @itself
@field = global ptr getelementptr inbounds ([100 x %pair], ptr @zero, i64 0, i64 3, i32 1)
@ranged = global ptr getelementptr inbounds inrange(-8, 16) (i8, ptr @zero, i64 8)
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @zero to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@sum = global i64 xor (i64 add nsw (i64 ptrtoint (ptr @zero to i64), i64 1), i64 2)
@number = global ptr inttoptr (i64 4096 to ptr)
@far = global ptr addrspace(1) addrspacecast (ptr @zero to ptr addrspace(1))
@equivalents = global [2 x ptr] [ptr dso_local_equivalent @uses, ptr no_cfi @uses]
@label = global ptr blockaddress(@uses, %second)

define void @uses(ptr %p) {
  store i128 36893488147419103232, ptr %p, align 16
  store x86_fp80 0xK3FFF8000000000000001, ptr %p, align 16
  store [2 x i8] c"hi", ptr %p, align 1
  store <2 x i64> splat (i64 -5), ptr %p, align 16
  store { ptr, i32, i8 } { ptr getelementptr (i8, ptr @zero, i64 5), i32 77, i8 1 }, ptr %p, align 8
  store <2 x ptr> <ptr @zero, ptr null>, ptr %p, align 16
  br label %second
second:
  ret void
}
