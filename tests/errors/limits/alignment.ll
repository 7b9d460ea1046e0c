; run: x86_64
; run: armv7

define ptr @local() {
  %place = alloca i8, align 2147483648
  ret ptr %place
}
