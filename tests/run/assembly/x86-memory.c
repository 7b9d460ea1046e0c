// Operands that share a register, and operands that pass through the frame.
// targets: x86_64 i686
// cflags: -mavx
// levels: O1
#include <stdio.h>

#define APART __attribute__((noinline))
typedef float Floats __attribute__((vector_size(32)));
typedef short Shorts __attribute__((vector_size(8)));

// There are more memory operands than registers.
APART int neighbours(int *p) {
#define FOUR(n) "m"(p[n]), "m"(p[n + 1]), "m"(p[n + 2]), "m"(p[n + 3])
  int sum;
  __asm__("mov %1, %0; add %6, %0; add %16, %0" : "=&r"(sum) : FOUR(0), FOUR(4), FOUR(8), FOUR(12));
  return sum;
}

APART Floats doubled(Floats a, Floats b) {
  __asm__("vaddps %1, %0, %0; vaddps %0, %0, %0" : "+x"(a) : "x"(b));
  return a + b;
}

int numbers[16] = {1, [5] = 20, [15] = 300};

int main(int count, char **names) {
  Shorts shorts = {1, 2, 3, count};
  __asm__("paddw %0, %0" : "+y"(shorts));
  __asm__ volatile("emms" : : "m"(shorts));
  Floats floats = doubled((Floats){count, 0, 0, 0, 0, 0, 0, 2}, (Floats){5, 0, 0, 0, 0, 0, 0, 10} * 2);
  printf("%d %d %g %g\n", neighbours(numbers), shorts[3], floats[0], floats[7]);
}
