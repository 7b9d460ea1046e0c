// Each chain is longer than the stack could hold, unless its calls are jumps.
// levels: O0
// cflags: -Xclang -disable-O0-optnone
#include <stdio.h>

#define JUMP __attribute__((musttail)) return
#define LONG_CHAIN 600001

#define MANY int n, int a, int b, int c, int d, int e, int f, int g, long long h, double x, char i
static long long (*volatile indirect)(MANY);

// The arguments change places, in registers and on the stack.
long long rotates(MANY) {
  if (n == 0) return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + x + i;
  if (n % 2) JUMP indirect(n - 1, b, c, d, e, f, g, a, h + 1, x + 0.5, i ^ a);
  JUMP rotates(n - 1, g, b, a, c, d, e, f, h - a, x, i);
}

struct big { int words[21]; };
struct odd { char bytes[7]; };

// Clang gives an AArch64 or RISC-V callee a pointer to a copy in the frame that is gone.
#if defined __aarch64__ || defined __riscv
#define JUMP_WITH_COPIES return
#else
#define JUMP_WITH_COPIES JUMP
#endif

int swaps(int n, struct big first, struct odd kept, struct big second) {
  if (n == 0) return first.words[0] * 1000 + first.words[20] + second.words[1] + kept.bytes[6];
  first.words[20]++;
  if (n % 3 == 0) JUMP_WITH_COPIES swaps(n - 1, first, kept, second);
  JUMP_WITH_COPIES swaps(n - 1, second, kept, first);
}

struct big builds(int n, int sum) {
  if (n == 0) return (struct big){{sum, [20] = -sum}};
  JUMP builds(n - 1, sum + 3);
}

int main(void) {
  indirect = rotates;
  printf("%lld\n", rotates(LONG_CHAIN, 1, 2, 3, 4, 5, 6, 7, 1ll << 40, 0, 0));
  struct big first = {{1, 2, [20] = 3}}, second = {{4, 5, [20] = 6}};
  printf("%d\n", swaps(1000, first, (struct odd){{[6] = 9}}, second));
  printf("%d\n", builds(LONG_CHAIN, 0).words[20]);
}
