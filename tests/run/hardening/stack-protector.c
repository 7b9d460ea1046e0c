// A write past a buffer is noticed before the function leaves, by a return or by a tail call.
// cflags: -fstack-protector-strong
// levels: O2
#include <setjmp.h>
#include <stdio.h>

#define APART __attribute__((noinline))

static jmp_buf noticed;

void __stack_chk_fail(void) { longjmp(noticed, 1); }

APART void fill(volatile char *bytes, int count) {
  while (count--) *bytes++ = 'x';
}

APART int finish(int count) { return count; }

APART int returns(int count) {
  char buffer[32];
  fill(buffer, count);
  return buffer[0];
}

APART int jumps(int count) {
  char buffer[32];
  fill(buffer, count);
  __attribute__((musttail)) return finish(count);
}

// The write ends in this frame, having passed the registers that the callee saved.
APART int padded(int (*function)(int), int count) {
  char room[256];
  fill(room, 1);
  return function(count) + room[0] - 'x';
}

int main(void) {
  static int (*const functions[])(int) = {returns, jumps};
  static volatile int turn;
  for (; turn < 4; turn++)
    printf("%d\n", setjmp(noticed) ? -1 : padded(functions[turn / 2], turn % 2 ? 80 : 32));
}
