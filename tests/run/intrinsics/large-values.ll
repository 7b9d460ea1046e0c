; Each version of a large aggregate or vector keeps its own members, and a product too wide to
; unroll is right.

@format = private constant [19 x i8] c"%x %x %x %x %x %x\0A\00"
@seed = internal global i32 -1234567
@memory = internal global [2000 x i32] zeroinitializer, align 64
declare i32 @printf(ptr, ...)

define internal void @aggregates(i32 %x) {
  %a = insertvalue [300 x { i32, i32 }] zeroinitializer, i32 %x, 299, 1
  %b = insertvalue [300 x { i32, i32 }] %a, { i32, i32 } { i32 5, i32 6 }, 17
  %c = insertvalue [300 x { i32, i32 }] %a, i32 7, 17, 0
  %d = insertvalue [300 x { i32, i32 }] %b, i32 8, 0, 0
  store [300 x { i32, i32 }] %d, ptr @memory
  %pair = extractvalue [300 x { i32, i32 }] %c, 17
  %1 = extractvalue [300 x { i32, i32 }] %a, 17, 0
  %2 = extractvalue [300 x { i32, i32 }] %b, 17, 0
  %3 = extractvalue { i32, i32 } %pair, 0
  %4 = load i32, ptr @memory
  %5 = load i32, ptr getelementptr (i32, ptr @memory, i32 35)
  %6 = load i32, ptr getelementptr (i32, ptr @memory, i32 599)
  call i32 (ptr, ...) @printf(ptr @format, i32 %1, i32 %2, i32 %3, i32 %4, i32 %5, i32 %6)
  ret void
}

define internal void @vectors(i32 %x, i32 %index) {
  %start = load <203 x i32>, ptr @memory
  %a = insertelement <203 x i32> %start, i32 %x, i32 202
  %b = insertelement <203 x i32> %a, i32 9, i32 201
  %c = insertelement <203 x i32> %b, i32 10, i32 34
  %1 = extractelement <203 x i32> %a, i32 201
  %2 = extractelement <203 x i32> %b, i32 201
  %3 = extractelement <203 x i32> %b, i32 34
  %4 = extractelement <203 x i32> %c, i32 %index
  %mask = icmp eq <600 x i8> zeroinitializer, splat (i8 1)
  %is_odd = trunc i32 %x to i1
  %set = insertelement <600 x i1> %mask, i1 %is_odd, i32 595
  %here = extractelement <600 x i1> %set, i32 595
  %beside = extractelement <600 x i1> %set, i32 594
  %5 = zext i1 %here to i32
  %6 = zext i1 %beside to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %1, i32 %2, i32 %3, i32 %4, i32 %5, i32 %6)
  ret void
}

define internal void @product(i32 %x) {
  %a = sext i32 %x to i1300
  %b = lshr i1300 %a, 77
  %c = xor i1300 %b, 1000000000000000000000000000000000000000000000000000000000000000000000000007
  %d = mul i1300 %c, %b
  %e = mul i1300 %d, %d
  %shifted = lshr i1300 %e, 20
  %cut = trunc i1300 %shifted to i1280
  %words = bitcast i1280 %cut to <40 x i32>
  %1 = trunc i1300 %e to i32
  %2 = call i32 @llvm.vector.reduce.xor.v40i32(<40 x i32> %words)
  %3 = call i32 @llvm.vector.reduce.add.v40i32(<40 x i32> %words)
  call i32 (ptr, ...) @printf(ptr @format, i32 %1, i32 %2, i32 %3, i32 0, i32 0, i32 0)
  ret void
}

define i32 @main() {
  %x = load volatile i32, ptr @seed
  call void @aggregates(i32 %x)
  call void @vectors(i32 %x, i32 202)
  call void @product(i32 %x)
  ret i32 0
}
