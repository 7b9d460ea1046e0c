// Bit tests over more code than they reach, and offsets beyond every address mode.
// targets: aarch64
// levels: O1
// also: asm
#include <stdio.h>

#define X4(code) code code code code
#define X1024(code) X4(X4(X4(X4(X4(code)))))

volatile unsigned long sum;
struct {
  char padding[40001];
  struct __attribute__((packed)) { long odd; } packed;
  char more[300000];
  long far;
} large;

__attribute__((noinline)) void skip(unsigned long bits) {
  do {
    if (bits & 1ul << 40) {
      X1024(sum = sum * 0x123456789abcdef + 0xfedcba987654321;)
    }
    bits = bits << 1 ^ (sum & 0);
  } while ((long)bits < 0);
}

__attribute__((noinline)) long exchange(volatile __typeof__(large) *at, long value) {
  at->far = value;
  at->packed.odd = value + 1;
  return at->far * at->packed.odd + ((volatile long *)&at->far)[-5000];
}

int main(void) {
  skip(0x6000018000000000);
  printf("%lx %ld\n", sum, exchange(&large, 11));
}
