// targets: x86_64 i686 armv7 thumbv7 thumbv5 armv5
// levels: O2
#include <stdio.h>

#define APART __attribute__((noinline))

static void *buffer[5];
static volatile int seed = 3;

// It fills the registers that callees preserve, and never restores them.
APART void leaves(int depth, double x) {
  int a = seed, b = seed, c = seed, d = seed, e = seed, f = seed;
  if (depth == 0) __builtin_longjmp(buffer, 1);
  leaves(depth - 1, x * seed);
  printf("%d %d %d %d %d %d %g\n", a, b, c, d, e, f, x);
}

APART int dynamic(int count, double x) {
  volatile char room[count];
  int kept = seed * count;
  room[count - 1] = 7;
  if (__builtin_setjmp(buffer)) return kept + room[count - 1] + x;
  leaves(3, 1.5);
  return -1;
}

APART int aligned(void) {
  _Alignas(64) volatile int turns = 0;
  __builtin_setjmp(buffer);
  if (++turns < 4) leaves(turns, 2.5);
  return turns;
}

APART int saves_all(void) {
  __builtin_unwind_init();
  return seed;
}

int main(void) {
  int a = seed, b = seed + 1, c = seed + 2, d = seed + 3, e = seed + 4;
  double x = seed * 0.5;
  int first = dynamic(20, 100), second = aligned(), third = saves_all();
  printf("%d %d %d %d %d %d %d %d %g\n", first, second, third, a, b, c, d, e, x);
}
