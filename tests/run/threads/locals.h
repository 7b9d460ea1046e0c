#include "lasting.h"
#include <stdio.h>

#define MODEL(name) __attribute__((tls_model(name))) __thread

MODEL("global-dynamic") long general = 1;
static MODEL("local-dynamic") long local[3] = {2, 3, 4};
static MODEL("local-dynamic") char zeroed[40] __attribute__((aligned(16)));
#ifdef INITIAL
MODEL("initial-exec")
#else
__thread
#endif
long initial = 5;

static volatile double factor = 1.5;

static void *step(void *argument) {
  long by = (long)argument;
  double a = factor, b = factor * by, c = factor + by;
  general += by, local[by % 3] *= by, initial -= by, zeroed[by] += by;
  printf("%ld %ld %ld %ld %ld %d %d", general, local[0], local[1], local[2], initial, zeroed[by], zeroed[7]);
  printf(" %g %d\n", a * general + b * initial + c, (int)((unsigned long)zeroed % 16));
  return 0;
}

int main(void) {
  step((void *)7);
  for (long by = 8; by < 11; by++) await_thread(start_thread(step, (void *)by));
  step((void *)7);
}
