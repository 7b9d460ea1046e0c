// targets: armv7 thumbv7
// cflags: -fstack-protector-all -mtp=cp15 -mstack-protector-guard=tls -mstack-protector-guard-offset=8
#include <stdio.h>
#include <stdlib.h>

// A program's own variables start 8 bytes past the thread pointer.
static _Thread_local volatile int guard = 1;

void __stack_chk_fail(void) {
  puts("smashed");
  exit(0);
}

__attribute__((noinline)) static void change(int by) { guard += by; }

int main(int count, char **) {
  change(count - 1);
  puts("intact");
  change(count);
  return 1;
}
