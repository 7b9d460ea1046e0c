; A float that is only moved keeps its bits. Clang relies on that for a union of an integer and a
; double. On i686, llc moves it with `fld` and `fstp`, which make a signalling NaN quiet.
; targets: i686 x86_64

@format = private constant [9 x i8] c"%llx %x\0A\00"

define void @store_either(ptr %to, i64 %integer, double %float, i1 %is_integer) noinline {
entry:
  br i1 %is_integer, label %cast, label %add
cast:
  %bits = bitcast i64 %integer to double
  br label %join
add:
  %sum = fadd double %float, 1.0
  br label %join
join:
  %either = phi double [ %bits, %cast ], [ %sum, %add ]
  store double %either, ptr %to
  ret void
}

define void @copy_either(ptr %to, ptr %from, i1 %which) noinline {
  %loaded = load float, ptr %from
  %chosen = select i1 %which, float %loaded, float 1.0
  store float %chosen, ptr %to
  ret void
}

define i32 @main() {
  %wide = alloca i64
  %from = alloca i32
  %narrow = alloca i32
  call void @store_either(ptr %wide, i64 u0xfff719e6ae47f9bc, double 0.0, i1 true)
  store i32 u0x7f812345, ptr %from
  call void @copy_either(ptr %narrow, ptr %from, i1 true)
  %first = load i64, ptr %wide
  %second = load i32, ptr %narrow
  call i32 (ptr, ...) @printf(ptr @format, i64 %first, i32 %second)
  ret i32 0
}

declare i32 @printf(ptr, ...)
