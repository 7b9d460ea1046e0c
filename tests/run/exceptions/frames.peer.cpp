#include <cstdio>

static volatile int word = 100;
static volatile double real = 0.25;

void keep_registers_across(void (*outer)(void (*)()), void (*inner)()) {
  int a = word++, b = word++, c = word++, d = word++, e = word++, f = word++, g = word++;
  double x = real, y = real * 2;
  outer(inner);
  printf("%d %d %d %d %d %d %d %f %f\n", a, b, c, d, e, f, g, x, y);
}
