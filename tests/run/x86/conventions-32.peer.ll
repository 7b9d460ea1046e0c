@seen = external global [64 x i64], align 32
declare void @show()

declare x86_stdcallcc i128 @our_stdcall(i32, double, i128)
define x86_stdcallcc i128 @their_stdcall(i32 %a, double %b, i128 %c) {
  store i32 %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store double %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store i128 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  call void @show()
  ret i128 -9
}

declare x86_fastcallcc i64 @our_fastcall(i32 inreg, i32, i8 inreg, i32 inreg)
define x86_fastcallcc i64 @their_fastcall(i32 inreg %a, i32 %b, i8 inreg %c, i32 inreg %d) {
  store i32 %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store i32 %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store i8 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  store i32 %d, ptr getelementptr ([32 x i8], ptr @seen, i32 3)
  call void @show()
  ret i64 -9
}

declare x86_thiscallcc { float, double } @our_thiscall(ptr, x86_fp80, i32)
define x86_thiscallcc { float, double } @their_thiscall(ptr %a, x86_fp80 %b, i32 %c) {
  store ptr %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store x86_fp80 %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store i32 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  call void @show()
  ret { float, double } { float 8.0, double 9.0 }
}

declare double @our_inreg(i32 inreg, i64 inreg, i32 inreg, double inreg)
define double @their_inreg(i32 inreg %a, i64 inreg %b, i32 inreg %c, double inreg %d) {
  store i32 %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store i64 %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store i32 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  store double %d, ptr getelementptr ([32 x i8], ptr @seen, i32 3)
  call void @show()
  ret double 9.0
}

declare tailcc [3 x float] @our_tail(i32, i32, i32, double)
define tailcc [3 x float] @their_tail(i32 %a, i32 %b, i32 %c, double %d) {
  store i32 %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store i32 %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store i32 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  store double %d, ptr getelementptr ([32 x i8], ptr @seen, i32 3)
  call void @show()
  ret [3 x float] [float 7.0, float 8.0, float 9.0]
}

declare fp128 @our_wide(ptr nest, half, fp128, <4 x i32>, <2 x i8>)
define fp128 @their_wide(ptr nest %a, half %b, fp128 %c, <4 x i32> %d, <2 x i8> %e) {
  store ptr %a, ptr getelementptr ([32 x i8], ptr @seen, i32 0)
  store half %b, ptr getelementptr ([32 x i8], ptr @seen, i32 1)
  store fp128 %c, ptr getelementptr ([32 x i8], ptr @seen, i32 2)
  store <4 x i32> %d, ptr getelementptr ([32 x i8], ptr @seen, i32 3)
  store <2 x i8> %e, ptr getelementptr ([32 x i8], ptr @seen, i32 4)
  call void @show()
  ret fp128 0xL00000000000000070000000000000009
}

define void @their_calls(i32 %kept, double %also_kept) {
  %stdcall = call x86_stdcallcc i128 @our_stdcall(i32 1, double 2.0, i128 -3)
  store i128 %stdcall, ptr @seen
  call void @show()
  %fastcall = call x86_fastcallcc i64 @our_fastcall(i32 inreg 1, i32 2, i8 inreg 3, i32 inreg 4)
  store i64 %fastcall, ptr @seen
  call void @show()
  %thiscall = call x86_thiscallcc { float, double } @our_thiscall(ptr inttoptr (i32 1 to ptr), x86_fp80 0xK4000C000000000000000, i32 3)
  store { float, double } %thiscall, ptr @seen
  call void @show()
  %inreg = call double @our_inreg(i32 inreg 1, i64 inreg -2, i32 inreg 3, double inreg 4.0)
  store double %inreg, ptr @seen
  call void @show()
  %tail = call tailcc [3 x float] @our_tail(i32 1, i32 2, i32 3, double 4.0)
  store [3 x float] %tail, ptr @seen
  call void @show()
  %wide = call fp128 @our_wide(ptr nest inttoptr (i32 1 to ptr), half 2.0, fp128 0xL00000000000000070000000000000009, <4 x i32> <i32 1, i32 2, i32 3, i32 4>, <2 x i8> <i8 1, i8 2>)
  store fp128 %wide, ptr @seen
  call void @show()
  store i32 %kept, ptr @seen
  store double %also_kept, ptr getelementptr (i8, ptr @seen, i32 8)
  call void @show()
  ret void
}

declare x86_thiscallcc void @our_in_place(ptr, ptr inalloca(<{ i32, i32 }>))
define x86_thiscallcc void @their_in_place(ptr %this, ptr inalloca(<{ i32, i32 }>) %arguments) {
  %both = load i64, ptr %arguments, align 4
  %moved = icmp ne ptr %this, %arguments
  %shown = select i1 %moved, i64 -1, i64 %both
  store i64 %shown, ptr @seen
  call void @show()
  ret void
}

define void @their_in_place_call() {
  %arguments = alloca inalloca <{ i32, i32 }>
  store <{ i32, i32 }> <{ i32 1, i32 2 }>, ptr %arguments
  call x86_thiscallcc void @our_in_place(ptr %arguments, ptr inalloca(<{ i32, i32 }>) %arguments)
  call void @show()
  ret void
}
