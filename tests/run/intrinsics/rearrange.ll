; The intrinsics that llc cannot compile, or in which it misreads a mask.

@format = constant [19 x i8] c"%d %d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(<6 x i32> %v) {
  %a = extractelement <6 x i32> %v, i32 0
  %b = extractelement <6 x i32> %v, i32 1
  %c = extractelement <6 x i32> %v, i32 2
  %d = extractelement <6 x i32> %v, i32 3
  %e = extractelement <6 x i32> %v, i32 4
  %f = extractelement <6 x i32> %v, i32 5
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f)
  ret void
}

define void @rearrange(<6 x i32> %v) {
  %parts = call {<2 x i32>, <2 x i32>, <2 x i32>} @llvm.vector.deinterleave3.v6i32(<6 x i32> %v)
  %first = extractvalue {<2 x i32>, <2 x i32>, <2 x i32>} %parts, 0
  %second = extractvalue {<2 x i32>, <2 x i32>, <2 x i32>} %parts, 1
  %third = extractvalue {<2 x i32>, <2 x i32>, <2 x i32>} %parts, 2
  %turned = call <6 x i32> @llvm.vector.interleave3.v6i32(<2 x i32> %third, <2 x i32> %first, <2 x i32> %second)
  call void @show(<6 x i32> %turned)

  %low = icmp ult <6 x i32> %v, splat (i32 14)
  %none = icmp ugt <6 x i32> %v, splat (i32 20)
  %last = call i32 @llvm.experimental.vector.extract.last.active.v6i32(<6 x i32> %v, <6 x i1> %low, i32 98)
  %other = call i32 @llvm.experimental.vector.extract.last.active.v6i32(<6 x i32> %v, <6 x i1> %none, i32 99)
  %one = insertelement <6 x i32> zeroinitializer, i32 %last, i32 0
  %both = insertelement <6 x i32> %one, i32 %other, i32 1
  call void @show(<6 x i32> %both)
  ret void
}

define i32 @main() {
  call void @rearrange(<6 x i32> <i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>)
  ret i32 0
}
