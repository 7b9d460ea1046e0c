; flags: -mtriple=wasm32-unknown-emscripten
; Emscripten aligns `long double` to 8 bytes, in a struct and in a variadic buffer, and has a routine
; that finds return addresses.
@format = constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define ptr @emscripten_return_address(i32 %depth) noinline {
  %sum = add i32 %depth, 77
  %address = inttoptr i32 %sum to ptr
  ret ptr %address
}

; The word at offset 8 of its buffer.
define i32 @third_word(i32 %named, ...) noinline {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %buffer = load ptr, ptr %list
  %second = getelementptr i8, ptr %buffer, i32 8
  %low = load i32, ptr %second
  ret i32 %low
}

define i32 @main() {
  %field = getelementptr { i8, fp128 }, ptr null, i32 0, i32 1
  %offset = ptrtoint ptr %field to i32
  %low = call i32 (i32, ...) @third_word(i32 0, i32 1, fp128 0xL000000000000002A3FFF000000000000)
  %return = call ptr @llvm.returnaddress(i32 0)
  %number = ptrtoint ptr %return to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %offset, i32 %low, i32 %number)
  ret i32 0
}
