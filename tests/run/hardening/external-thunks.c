// targets: x86_64
// cflags: -mretpoline-external-thunk -mfunction-return=thunk-extern -mindirect-branch-cs-prefix -pg -mfentry
// levels: O2
// also: asm
#include <stdio.h>

__attribute__((visibility("hidden"))) volatile int calls, returns, entries;
__asm__(".text\n"
        "__x86_indirect_thunk_r11: incl calls(%rip); jmp *%r11\n"
        "__x86_return_thunk: incl returns(%rip); ret\n"
        "__fentry__: incl entries(%rip); ret");

static int twice(int x) { return 2 * x; }
int (*volatile one)(int) = twice;
__attribute__((noinline)) int tail(int x) { return one(x + 1); }

int main(void) {
  int sum = one(1);
  sum += tail(2);
  printf("%d: %d calls, %d returns, %d entries\n", sum, calls, returns, entries);
}
