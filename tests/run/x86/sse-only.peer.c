#include <stdio.h>

struct Pair {
  float only;
  long tag;
};

float blend(float, long, float), swapped(float, long, float);
struct Pair pair(float);
void say(const char *, ...);

float weigh(float a, int n, float b, float c, float d, float e, float f, float g, float h, float i) {
  return a * n + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

void show(float value) { printf("%a\n", value); }

void call_back(void) {
  struct Pair made = pair(3);
  say("%g %d %g %g %ld\n", blend(1.5f, 4, 0.25f), 9, swapped(1.5f, 4, 0.25f), made.only, made.tag);
}
