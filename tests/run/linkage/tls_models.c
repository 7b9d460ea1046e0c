// targets: aarch64 armv7 thumbv7 thumbv5 armv5 mips mipsel mips64el mips64 riscv64
// levels: O1
// also: asm static gold lld
#include "../threads/lasting.h"
#include <stdio.h>

#define MODEL(name) __attribute__((tls_model(name)))
__thread int general MODEL("global-dynamic") = 1;
static __thread int local MODEL("local-dynamic") = 2;
__thread int initial MODEL("initial-exec") = 3;
__thread char beyond_a_page[10000] MODEL("local-exec") = {4};
__thread int own MODEL("local-exec") = 5;

void *change(void *step) {
  int by = (int)(long)step;
  printf("%d %d %d %d %d\n", general += by, local += by, initial += by, beyond_a_page[0] += by, own += by);
  return 0;
}

int main(void) {
  change((void *)10);
  await_thread(start_thread(change, (void *)100));
  change((void *)10);
}
