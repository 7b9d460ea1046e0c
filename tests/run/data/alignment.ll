; Optimised IR may rely on a variable's preferred alignment even when it states none.
; also: asm sections

@gap1 = global i8 1
@large = global [17 x i8] c"seventeen bytes!!"
@gap2 = global i8 1
@long = global i64 1
@gap3 = global i8 1
@page = global i8 1, align 4096
@gap4 = global i8 0
@zero_page = global i8 0, align 4096
@gap5 = constant i8 1
@aligned_string = private unnamed_addr constant [2 x i8] c"a\00", align 64
@aligned_constant = private unnamed_addr constant i64 5, align 32
@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define internal void @print_masked(ptr %pointer, i32 %mask) {
  %address = ptrtoint ptr %pointer to i32
  %low = and i32 %address, %mask
  call i32 (ptr, ...) @printf(ptr @format, i32 %low)
  ret void
}

define internal void @aligned_function() align 256 {
  ret void
}

define i32 @main() {
  call void @print_masked(ptr @large, i32 15)
  call void @print_masked(ptr @long, i32 7)
  call void @print_masked(ptr @page, i32 4095)
  call void @print_masked(ptr @zero_page, i32 4095)
  call void @print_masked(ptr @aligned_string, i32 63)
  call void @print_masked(ptr @aligned_constant, i32 31)
  call void @print_masked(ptr @aligned_function, i32 254)
  ret i32 0
}
