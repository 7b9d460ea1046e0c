// What Thumb-1 lacks registers or reach for.
// targets: thumbv5 cortex_m0
// levels: O0 O2 Oz
// also: asm
#include <stdarg.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))
#define TIMES_8(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7)

volatile int word = 5;

KEEP void clobber_high(void) {
  __asm__ volatile("mov r8, %0; mov r9, %0; mov r11, %0" ::"l"(word) : "r8", "r9", "r11");
}

KEEP int keep_high(int value) {
  int kept;
  __asm__ volatile("mov r9, %1; bl clobber_high; mov %0, r9"
                   : "=l"(kept)
                   : "h"(value)
                   : "r0", "r1", "r2", "r3", "r9", "r12", "lr", "cc", "memory");
  return kept;
}

typedef int Four __attribute__((vector_size(16)));

// Its result takes every register that could carry the return address.
KEEP Four all_four(int count, ...) {
  va_list list;
  va_start(list, count);
  int first = va_arg(list, int), second = va_arg(list, int);
  va_end(list);
  printf("%d\n", count);
  return (Four){count, first, second, word};
}

// Its spills lie beyond the reach of the stack pointer, above the arguments of a call.
typedef struct { int words[400]; } Large;
KEEP int last_of(Large large) { return large.words[399]; }

#define LOAD(n) int v##n = word * (n + 3), w##n = word << n;
#define USE(n) sum = sum * 3 + (v##n < sum ? w##n : v##n);
KEEP int far_spills(Large *large, int a, int b, int c, int on_stack) {
  volatile signed char bytes[40] = {[37] = -5};
  TIMES_8(LOAD)
  int sum = last_of(*large);
  TIMES_8(USE)
  return sum + on_stack + bytes[37];
}

KEEP int booleans(int a, int b, long long c, long long d) {
  int tests[] = {a == b, a != b, a < b, 0u + a > b, 0u + a >= b, !a, a == -3, (a & 64) != 0, (a & ~15) == 0,
                 c < d, c >= 5, 0ULL + c > d, 0ULL + c <= d, c + c < d, a > 255, 0u + a < 256};
  int all = 0;
  for (int at = 0; at < sizeof tests / sizeof *tests; at++) all = 2 * all + ((volatile int *)tests)[at];
  return all;
}

int main(void) {
  static Large large = {.words[399] = 9};
  Four four = all_four(2, 30, 40);
  printf("%d %d %d %d\n", four[0], four[1], four[2], four[3]);
  printf("%d %d\n", keep_high(77), far_spills(&large, 1, 2, 3, 4));
  static const int edges[] = {0, -3, 64, 255, 256, -0x7fffffff - 1};
  for (int at = 0; at < 36; at++) {
    int a = edges[at / 6], b = edges[at % 6];
    printf("%x ", booleans(a, b, a * 0x100000001LL, b * 0x80000000LL));
  }
  puts("");
}
