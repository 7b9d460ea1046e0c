; The section of each kind of variable.
; run: x86_64 -relocation-model=pic
; run: mips -data-sections

$inline = comdat any

@data = global i16 258
@zeros = internal global { i32, [3 x i8] } { i32 0, [3 x i8] undef }
@negative_zero = global float -0.0
@constant_zeros = constant [3 x i32] zeroinitializer
@common = common global i32 0
@thread_data = thread_local global i32 1
@thread_zeros = thread_local global i32 0
@string = private unnamed_addr constant [3 x i8] c"ab\00", align 1
@wide_string = private unnamed_addr constant [2 x i16] [i16 256, i16 0], align 2
@inner_zero = private unnamed_addr constant [3 x i8] c"\00b\00", align 1
@eight_bytes = private unnamed_addr constant i64 5
@named_address = private constant i64 5
@pointer = constant ptr getelementptr (i8, ptr @referenced, i32 3)
@placed = global i8 0, section "chosen"
@inline = linkonce_odr hidden global i32 1, comdat
@retained = internal global i32 1
@referenced = external global i8
@unreferenced = external global i8
@llvm.used = appending global [1 x ptr] [ptr @retained], section "llvm.metadata"
