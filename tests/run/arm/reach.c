// Offsets, branches and literals beyond what one instruction reaches.
// targets: armv7 thumbv7 armv5 thumbv5 cortex_m0 cortex_m4
// levels: O1 Oz
// also: asm static
#include <stdio.h>

#define TIMES_4(step, n) step(n) step(n + 1) step(n + 2) step(n + 3)
#define TIMES_16(step, n) TIMES_4(step, n) TIMES_4(step, n + 4) TIMES_4(step, n + 8) TIMES_4(step, n + 12)
#define TIMES_64(step, n) TIMES_16(step, n) TIMES_16(step, n + 16) TIMES_16(step, n + 32) TIMES_16(step, n + 48)
#define TIMES_256(step) TIMES_64(step, 0) TIMES_64(step, 64) TIMES_64(step, 128) TIMES_64(step, 192)
#define KEEP __attribute__((noinline))

volatile unsigned word;
volatile double real;

#define WORD(n) word = word * 3 + (0x12345678 + 0x01010101u * (n));
#define REAL(n) real = real / 2 + (0.1 + n);

// Straight code has no jump that an island of literals could follow.
KEEP void straight(int rounds) {
  while (rounds--) {
    TIMES_256(WORD)
    if (word & 1) {
      TIMES_64(REAL, 0)
    }
  }
}

KEEP long long far_slots(int seed) {
  volatile struct {
    char byte;
    char near[300];
    short half;
    char middle[5000];
    double real;
    char far[300000];
    signed char last;
    long long wide;
  } frame;
  frame.byte = seed, frame.half = -seed, frame.real = seed, frame.last = -3, frame.wide = 1LL << 40;
  return frame.byte + frame.half + (int)frame.real + frame.last + frame.wide;
}

KEEP void fill(volatile char *bytes, int count) {
  while (count--) bytes[count] = count;
}

// Realigned and dynamic, with arguments on the stack and a call that passes some.
KEEP int base_pointer(int a, int b, int c, int d, int count, double scale) {
  _Alignas(1024) volatile char aligned[5000];
  volatile char *dynamic = __builtin_alloca_with_align(count, 64 * 8);
  fill(aligned, sizeof aligned), fill(dynamic, count);
  printf("%d %d %d %d %d %d\n", a, b, c, d, (int)((long)aligned & 1023), (int)((long)dynamic & 63));
  return aligned[4999] + dynamic[count - 1] + (int)scale;
}

#define CASE(n) case n: word += (n) * 0x10203; if (word & 2) break;
KEEP void table(int index) {
  switch (index) { TIMES_256(CASE) }
}

int main(void) {
  straight(5);
  printf("%u %f %lld\n", word, real, far_slots(77));
  printf("%d\n", base_pointer(1, 2, 3, 4, 100, 9.5));
  for (int index = -1; index < 258; index++) table(index);
  printf("%u\n", word);
}
