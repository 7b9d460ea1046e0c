// An exception restores `q4` to `q7`, and a value in `d16` to `d31` does not outlive a call.
// targets: armv7 thumbv7
// cflags: -mfpu=neon
// levels: O1
#include <stdio.h>

typedef int Quad __attribute__((vector_size(16)));

__attribute__((noinline)) static void spoil(int value) {
  __asm__ volatile("vdup.32 q4, %0; vdup.32 q7, %0; vdup.32 q8, %0; vdup.32 q15, %0"
                   : : "r"(value) : "q4", "q7", "q8", "q15");
  if (value) throw value;
}

int main(int count, char **) {
  Quad a = {count, 2, 3, 4}, b = a * a, c = b + a, d = c * b, e = d - a;
  double half = count / 2.0;
  __asm__("" : "+w"(a), "+w"(b), "+w"(c), "+w"(d), "+w"(e), "+w"(half));
  spoil(count - 1);
  try {
    spoil(count);
  } catch (int) {
  }
  Quad all = a + b * c + d * e;
  printf("%d %d %d %d %g\n", all[0], all[1], all[2], all[3], half);
}
