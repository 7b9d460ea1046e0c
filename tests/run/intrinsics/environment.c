// The rounding mode, counters, the stack's address, and pointers that are masked. On MIPS, llc
// takes the rounding mode for a constant.
// cflags: -frounding-math
// levels: O1
// skip: boards
#include <fenv.h>
#include <float.h>
#include <stdio.h>

static char area[64] __attribute__((aligned(32)));
char *volatile inside = area + 45;

int main(void) {
  int modes[] = {FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD, FE_TONEAREST}, numbers[] = {0, 2, 3, 1};
  for (int at = 0; at < 4; at++) {
    fesetround(modes[at]);
#ifdef __SOFTFP__
    printf("%d ", FLT_ROUNDS == 1);
#else
    printf("%d ", FLT_ROUNDS == numbers[at]);
#endif
  }
  unsigned long long first = __builtin_readcyclecounter();
#if defined __x86_64__ || defined __i386__ || defined __aarch64__ || defined __riscv
  printf("%d ", first != 0 && __builtin_readcyclecounter() - first < 1ull << 40);
#else
  printf("%d ", first == 0);
#endif
  printf("%d ", (unsigned long)((char *)modes - (char *)__builtin_stack_address()) < 1024);
  printf("%d\n", (int)(__builtin_align_down(inside, 16) - area));
}
