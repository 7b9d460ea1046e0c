; targets: i686
; also: asm
; All seven registers, named or clobbered, beside operands in memory and a frame pointer.
@format = constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @named(i32 %x) "frame-pointer"="all" {
  %extra = alloca i32
  store i32 1000, ptr %extra
  %r = call { i32, i32 } asm "add %ebx, %eax; add %ecx, %eax; add %edx, %eax; add %esi, %eax; add %edi, %eax; add %ebp, %eax; add $9, %eax; neg %ebp", "={eax},={ebp},{eax},{ebx},{ecx},{edx},{esi},{edi},{ebp},*m,~{flags}"(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 %x, ptr elementtype(i32) %extra)
  %sum = extractvalue { i32, i32 } %r, 0
  %negated = extractvalue { i32, i32 } %r, 1
  %product = mul i32 %sum, %negated
  ret i32 %product
}

define i32 @clobbered(i32 %x) "frame-pointer"="all" {
  %in = alloca i32
  %out = alloca i32
  store i32 %x, ptr %in
  call void asm "mov $1, %ebp; lea 1(%ebp,%ebp), %esi; mov %esi, $0", "=*m,*m,~{eax},~{ebx},~{ecx},~{edx},~{esi},~{edi},~{ebp}"(ptr elementtype(i32) %out, ptr elementtype(i32) %in)
  %r = load i32, ptr %out
  ret i32 %r
}

define i32 @jumps(i32 %x) "frame-pointer"="all" {
  %r = callbr i32 asm "add $2, $0; add $3, $0; add $4, $0; add $5, $0; add $6, $0; add $7, $0; jmp ${8:l}", "=r,0,r,r,r,r,r,r,!i,~{flags}"(i32 %x, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6) to label %on [label %taken]
on:
  ret i32 0
taken:
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @named(i32 7)
  %b = call i32 @clobbered(i32 20)
  %c = call i32 @jumps(i32 100)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  ret i32 0
}
