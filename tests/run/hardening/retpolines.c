// targets: x86_64 i686
// cflags: -mretpoline -mharden-sls=all -fno-plt
// also: asm static
#include <stdio.h>

static int twice(int x) { return 2 * x; }
static int sum(int a, int b, int c, int d, int e, int f, int g) { return a + b + c + d + e + f + g; }
int (*volatile one)(int) = twice;
int (*volatile many)(int, int, int, int, int, int, int) = sum;

__attribute__((noinline)) int tail(int x) { return one(x + 1); }

// A leaf, whose locals would lie in the red zone.
__attribute__((noinline)) int choose(int x) {
  static void *const places[] = {&&even, &&odd};
  volatile int kept = 100;
  switch (x) {
  case 0: kept += 3; break;
  case 1: kept *= 5; break;
  case 2: kept -= 7; break;
  case 3: kept ^= 9; break;
  case 4: kept /= 11; break;
  case 5: kept %= 13; break;
  }
  goto *places[x & 1];
even:
  return kept;
odd:
  return -kept;
}

int main(void) {
  printf("%d %d %d\n", one(4), tail(5), many(1, 2, 3, 4, 5, 6, 7));
  for (int x = 0; x < 7; x++) printf("%d\n", choose(x));
}
