; targets: armv7 thumbv7 armv5
; also: asm
; Every register by name, and an early output in the register that an input names.
@format = constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @named(i32 %x) "frame-pointer"="all" {
  %r = call { i32, i32 } asm ".irp r, r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, lr; add ip, ip, \5Cr; .endr; add r11, r11, r7", "={r12},={r11},{r0},{r1},{r2},{r3},{r4},{r5},{r6},{r7},{r8},{r9},{r10},{r11},{r12},{lr}"(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 1000, i32 %x, i32 12)
  %sum = extractvalue { i32, i32 } %r, 0
  %other = extractvalue { i32, i32 } %r, 1
  %both = add i32 %sum, %other
  ret i32 %both
}

define i32 @early(ptr %from, i32 %x) {
  %r = call { i32, i32 } asm "ldr r2, [r0]; mov r0, #3; add r2, r2, $3", "=&{r0},=&{r2},{r0},r"(ptr %from, i32 %x)
  %status = extractvalue { i32, i32 } %r, 0
  %value = extractvalue { i32, i32 } %r, 1
  %product = mul i32 %status, %value
  ret i32 %product
}

define i32 @main() {
  %word = alloca i32
  store i32 10, ptr %word
  %a = call i32 @named(i32 100)
  %b = call i32 @early(ptr %word, i32 4)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b)
  ret i32 0
}
