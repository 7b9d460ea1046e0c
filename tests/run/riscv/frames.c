// Frames of each size at which the prologue changes, with and without realignment and probes.
// targets: riscv64 riscv32 rv32e
// cflags: -fstack-clash-protection
// levels: O1
// also: static
#include <stdarg.h>
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

int total;

OPAQUE int touch(volatile char *bytes, unsigned long alignment) {
  bytes[0] = 1;
  return total += (unsigned long)bytes % alignment + 1;
}

#define SIZED(size, alignment)                                                                    \
  OPAQUE int sized##size(int count, ...) {                                                        \
    _Alignas(alignment) volatile char bytes[size];                                                \
    va_list list;                                                                                 \
    va_start(list, count);                                                                        \
    int sum = touch(bytes, alignment) + touch(bytes + size - 1, 1);                               \
    bytes[size / 2] = 2, bytes[size / 2 + 1] = 3;                                                 \
    while (count--)                                                                               \
      sum = 2 * sum + va_arg(list, int) + touch(bytes, 1);                                        \
    return sum + bytes[size / 2] * bytes[size / 2 + 1] + bytes[size - 1];                         \
  }
#define SIZES(F) F(300, 1) F(1900, 1) F(2020, 32) F(4000, 1) F(6200, 4096) F(100000, 1)
SIZES(SIZED)

OPAQUE int dynamic(int n, int b, int c, int d, int e, int f, int g, int h, int on_stack) {
  _Alignas(64) char fixed[7000];
  int sum = touch(fixed, 64);
  for (int i = 1; i < 3; i++) {
    _Alignas(32) char varying[n * i];
    sum += touch(varying, 32) + sized300(9, 1, 2, 3, 4, 5, 6, 7, 8, i) + varying[0];
  }
  return sum + total + on_stack + fixed[0];
}

OPAQUE int sees_its_callers(void *frame, void *returns_to) {
  return __builtin_frame_address(1) == frame && __builtin_return_address(1) == returns_to;
}

OPAQUE int chained(void) {
  char bytes[40000];
  touch(bytes, 1);
  return sees_its_callers(__builtin_frame_address(0), __builtin_return_address(0)) + bytes[0];
}

int main(void) {
#define SHOW(size, alignment) printf("%d\n", sized##size(9, 1, 2, 3, 4, 5, 6, 7, 8, 9));
  SIZES(SHOW)
  printf("%d %d\n", dynamic(5000, 0, 0, 0, 0, 0, 0, 0, 7), chained());
}
