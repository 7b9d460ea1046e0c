// Runs `test` with vectors of 128, 256 and 512 bits.
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#define APART __attribute__((noinline))
#define HIDDEN(pointer) ({ __typeof__(&*(pointer)) p_ = (pointer); __asm__("" : "+r"(p_)); p_; })

static uint64_t seed = 1;

APART static uint64_t next(void) {
  seed = seed * 6364136223846793005 + 1442695040888963407;
  return seed ^ seed >> 29;
}

APART static uint64_t digest(const void *start, size_t bytes) {
  uint64_t sum = 0;
  for (const volatile unsigned char *at = (const unsigned char *)start; bytes--; at++) sum = sum * 1000003 + *at;
  return sum;
}

APART static void test(void);

int main(void) {
  for (int bytes = 16; bytes <= 64; bytes *= 2) {
    if ((prctl(PR_SVE_SET_VL, bytes) & PR_SVE_VL_LEN_MASK) != bytes) return 1;
    printf("%d bits\n", bytes * 8);
    test();
  }
  return 0;
}
