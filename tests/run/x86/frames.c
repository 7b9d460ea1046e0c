// Probed, realigned and dynamic frames, with a stack guard and branch tracking. An unwinder walks
// through all of them.
// targets: x86_64 i686
// cflags: -fstack-clash-protection -fstack-protector-strong -fcf-protection=full
// also: asm static
// skip: jit, where more frames lie below `main`
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unwind.h>

#define NOINLINE __attribute__((noinline, disable_tail_calls))

static _Unwind_Reason_Code count(struct _Unwind_Context *context, void *depth) {
  ++*(int *)depth;
  return _URC_NO_REASON;
}

NOINLINE int inspect(char *memory, int bytes, int alignment) {
  int depth = 0;
  memset(memory, 1, bytes);
  _Unwind_Backtrace(count, &depth);
  printf("depth %d, misaligned by %d\n", depth, (int)((uintptr_t)memory % alignment));
  return memory[bytes - 1];
}

NOINLINE int large(int a) {
  char memory[70000];
  return a + inspect(memory, sizeof memory, 1);
}

NOINLINE int realigned(int a) {
  _Alignas(8192) char memory[16];
  return inspect(memory, sizeof memory, 8192) + large(a) + a;
}

NOINLINE int dynamic(int bytes, int b, int c, int d, int e, int f, int g, int h) {
  _Alignas(64) char fixed[3];
  int sum = 0;
  for (int round = 0; round < 2; round++) {
    _Alignas(128) char memory[bytes];
    sum += inspect(memory, bytes, 128) + inspect(fixed, 3, 64);
    if (b) sum += dynamic(bytes * 100, 0, c, d, e, f, g, h + 1) + memory[0];
  }
  return sum + realigned(c) + d + e + f + g + h;
}

NOINLINE int choose(int key) {
  static void *const places[] = {&&first, &&second};
  switch (key) {
  case 0: return large(1);
  case 1: return puts("one");
  case 2: goto *places[key & 1];
  case 3: goto *places[key & 1];
  case 4: return putchar('\n');
  }
first:
  return 5;
second:
  return puts("second");
}

int main(void) {
  static jmp_buf again;
  static volatile int key;
  printf("%d\n", dynamic(100, 1, 2, 3, 4, 5, 6, 7));
  setjmp(again);
  printf("%d\n", choose(key));
  if (++key < 6) longjmp(again, 1);
  return 0;
}
