// A function without code has an address of its own, and hides no other's unwind entry.
// targets: x86_64 aarch64 thumbv7 mips riscv64
// levels: O1
// cflags: -fasynchronous-unwind-tables
// also: lld
#include <cstdio>

void empty() { __builtin_unreachable(); }

__attribute__((noinline)) void thrower(int value) { throw value; }

void *volatile addresses[] = {(void *)empty, (void *)thrower};

int main(int count, char **) {
  try {
    thrower(count);
  } catch (int thrown) {
    printf("%d %d\n", thrown, addresses[0] != addresses[1]);
  }
}
