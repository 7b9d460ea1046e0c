#include <stdio.h>

typedef int vector __attribute__((vector_size(16)));

extern int missing(void) __attribute__((weak));
volatile long input = 3;
volatile vector lanes = {1, 2, 3, 4};
volatile struct __attribute__((packed)) { char pad; long odd; short half; } packed = {1, -2, 3};

__attribute__((noinline)) vector blend(vector a, int b, vector c) { return a * b + (c ^ (vector){9, 8, 7, 6}); }
__attribute__((noinline)) int optional(void) { return missing ? missing() : 5; }

__attribute__((noinline)) long choose(long value) {
  switch (value) {
  case 0: return packed.odd;
  case 1: return packed.half += input;
  case 2: return __builtin_popcountl(packed.odd);
  case 3: return blend(lanes, input, lanes)[2];
  case 4: return optional();
  default: return input;
  }
}

int main(void) {
  for (long i = 0; i < 2 * input; i++)
    printf("%ld\n", choose(i));
}
