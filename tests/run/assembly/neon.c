// targets: armv7 thumbv7
// cflags: -mfpu=neon
// levels: O1
#include <stdio.h>

typedef int Quad __attribute__((vector_size(16)));
typedef int Double __attribute__((vector_size(8)));

int main(int count, char **names) {
  Quad a = {count, 2, 3, 4}, b = {10, 20, 30, 40 * count};
  Double half = {5, count};
  __asm__("vadd.i32 %q0, %q0, %q1; vadd.i32 %e0, %e0, %f1" : "+&w"(a) : "w"(b));
  __asm__("vadd.i32 d20, %P0, %P0; vmov %P0, d20" : "+w"(half) : : "d20", "q15", "q4");
  // A lane that multiplies lies in `d0` to `d7` for halfwords, and in `d0` to `d15` for words.
  __asm__("vmla.i16 %q0, %q0, %P1[1]; vmla.i32 %q0, %q0, %f2[1]" : "+&w"(a) : "x"(half), "t"(b));
  float single = count;
  __asm__("vdup.32 %P0, %y1; vadd.i32 %P0, %P0, %e2" : "=&w"(half) : "t"(single), "x"(a));
  register Quad high __asm__("q13") = b;
  __asm__("vsub.i32 %q0, %q0, q13" : "+w"(a) : "w"(high));
  printf("%d %d %d %d %d %d\n", a[0], a[1], a[2], a[3], half[0], half[1]);
}
