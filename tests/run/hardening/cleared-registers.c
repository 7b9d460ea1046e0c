// targets: x86_64 i686 aarch64
// also: asm
#include <stdio.h>

#if __x86_64__
#define DIRTY "mov $7, %%ecx" ::: "rcx"
#define CALL "sub $128, %%rsp; call dirty; add $128, %%rsp; mov %%rcx, %0"
#define CLOBBERS "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11"
#elif __i386__
#define DIRTY "mov $7, %%ecx" ::: "ecx"
#define CALL "call dirty; mov %%ecx, %0"
#define CLOBBERS "eax", "ecx", "edx"
#else
#define DIRTY "mov x3, 7" ::: "x3"
#define CALL "bl dirty; mov %0, x3"
#define CLOBBERS "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", \
                 "x13", "x14", "x15", "x16", "x17", "x18", "x30"
#endif

#define CLEARING(mode) __attribute__((noinline, used, zero_call_used_regs(mode))) static
CLEARING("used-gpr") void dirty(void) { __asm__ volatile(DIRTY); }

// Results are spared.
CLEARING("all") double half(double x) { return x / 2; }
CLEARING("used") long long wide(long long x) { return x * 3; }
CLEARING("all-arg") int sum(int a, int b) { return a + b; }

int main(int count, char **) {
  long left;
  __asm__ volatile(CALL : "=r"(left) : : CLOBBERS, "cc", "memory");
  printf("%ld %g %lld %d\n", left, half(count), wide(count + (1ll << 40)), sum(count, 4));
}
