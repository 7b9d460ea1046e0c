; The forms that rustc gives `asm!`: Intel syntax, named registers, and `clobber_abi`.
; targets: x86_64

module asm ".intel_syntax"
module asm ".text"
module asm "twice: lea rax, [rdi + rdi]"
module asm "ret"
module asm ".att_syntax"

@format = private constant [21 x i8] c"%ld %ld %ld %ld %ld\0A\00"
@cell = internal global i64 40

declare i32 @printf(ptr, ...)

define internal i64 @increment(i64 %x) {
  %y = add i64 %x, 1
  ret i64 %y
}

define i32 @main() {
  %slot = alloca i64
  store i64 11, ptr %slot
  %pair = call { i64, i32 } asm sideeffect alignstack inteldialect "mov ${0:q}, qword ptr [${2:q}]\0Aadd ${0:q}, 5 // five\0Amov ${1:k}, ${0:k}\0Ashl ${1:k}, cl", "=&r,=&r,r,{cx},~{dirflag},~{fpsr},~{flags},~{memory}"(ptr %slot, i32 2)
  %a = extractvalue { i64, i32 } %pair, 0
  %narrow = extractvalue { i64, i32 } %pair, 1
  %b = zext i32 %narrow to i64
  %called = call { i64, i32, i32, float } asm sideeffect alignstack inteldialect "call ${5:P}\0Amov rdi, rax\0Acall twice", "={ax},={cx},={di},={xmm0},{di},s,~{dx},~{si},~{r8},~{r9},~{r10},~{r11},~{xmm1},~{xmm16},~{zmm31},~{k0},~{k7},~{mm0},~{st},~{st(1)},~{st(2)},~{st(3)},~{st(4)},~{st(5)},~{st(6)},~{st(7)},~{tmm0},~{dirflag},~{fpsr},~{flags},~{memory}"(i64 %a, ptr @increment)
  %c = extractvalue { i64, i32, i32, float } %called, 0
  %d = call i64 asm inteldialect "mov ${0:q}, qword ptr [rip + ${1:c}]\0Aadd ${0:q}, qword ptr $2\0Aadd ${0:q}, $$3\0Asub ${0:q}, $3", "=&r,s,*m,i,~{flags}"(ptr @cell, ptr elementtype(i64) %slot, i32 1)
  call i64 asm sideeffect "", "={rsp},0"(i64 undef)
  callbr void asm sideeffect inteldialect "2:\0Acmp ${0:q}, 16\0Aje ${1:l}", "r,!i,~{flags}"(i64 %a) to label %next [label %done]
next:
  br label %done
done:
  %e = phi i64 [ 1, %0 ], [ 2, %next ]
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e)
  ret i32 0
}
