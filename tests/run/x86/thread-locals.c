// Linkers rewrite the sequence of each model, and refuse one that differs by a byte.
// targets: x86_64 i686
// levels: O1
// also: asm static gold lld
#include "../threads/lasting.h"
#include <stdio.h>

#define MODEL(name) __attribute__((tls_model(name))) __thread

MODEL("global-dynamic") int general = 1;
static MODEL("local-dynamic") int local[2] = {2, 3};
MODEL("initial-exec") int initial = 4;
MODEL("local-exec") int fixed = 5;

static void *step(void *by) {
  general += (long)by, local[(long)by & 1] += 10, initial *= 3, fixed -= 7;
  printf("%d %d %d %d %d\n", general, local[0], local[1], initial, fixed);
  return 0;
}

int main(void) {
  step((void *)1);
  await_thread(start_thread(step, (void *)2));
  step((void *)3);
  return 0;
}
