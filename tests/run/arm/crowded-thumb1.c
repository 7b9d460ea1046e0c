// A statement with an operand in each low register, which must borrow those of the frame.
// targets: thumbv5 cortex_m0
// cflags: -fomit-frame-pointer
// levels: O1
// also: asm
#include <stdio.h>

volatile int one = 1;

int main(void) {
  volatile char far[2000];
  int a = one, b = 2 * a, c = 3 * a, d = 4 * a, e = 5 * a, f = 6 * a, g = 7 * a, h = 8 * a;
  far[1999] = 9;
  __asm__("adds %0, %1; adds %1, %2; adds %2, %3; adds %3, %4; adds %4, %5; adds %5, %6; adds %6, %7; adds %7, %0"
          : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g), "+r"(h)
          :
          : "cc");
  printf("%d %d %d %d %d %d %d %d %d\n", a, b, c, d, e, f, g, h, far[1999]);
}
