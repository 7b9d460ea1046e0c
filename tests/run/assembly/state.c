// also: asm
// What a statement does to the assembler's state ends with it.
#include <stdio.h>

#if defined __aarch64__
#define NARROW ".arch armv8-a+nofp+nosimd"
#elif defined __thumb__
#define NARROW ".arch armv6k\n.fpu softvfp"
#elif defined __arm__
#define NARROW ".arch armv4t\n.fpu softvfp\n.thumb"
#elif defined __mips__
#define NARROW ".set push\n.set push\n.set mips1\n.set softfloat"
#elif defined __riscv
#define NARROW ".option arch, rv" WIDTH(__riscv_xlen) "i"
#define WIDTH(bits) QUOTED(bits)
#define QUOTED(text) #text
#else
#define NARROW ".arch i286\n.intel_syntax noprefix\n.code16"
#endif

#ifndef __mips__
__asm__(".macro narrow\n" NARROW "\n.endm\nnarrow");
#endif

volatile double real = 1.5;
volatile int bits = 0x12345678;

__attribute__((noinline)) static double directly(void) {
    __asm__ volatile(NARROW);
    return bits == 0x12345678 ? real * real : 0;
}

__attribute__((noinline)) static double by_macro(void) {
#ifndef __mips__
    __asm__ volatile("narrow");
#endif
    return bits != 0x12345679 ? real + real : 0;
}

int main(void) { printf("%g %g\n", directly(), by_macro()); }
