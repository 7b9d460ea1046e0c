// Under the strict model, each operation raises just its own exceptions, in every rounding mode.
// targets: x86_64 i686 aarch64 armv7 thumbv7 mips mipsel mips64el riscv64
// cflags: -ffp-model=strict -Xclang -fexperimental-strict-floating-point -w
#include <fenv.h>
#include <float.h>
#include <stdio.h>

#define SHOW(format, expression)                                       \
  do {                                                                 \
    feclearexcept(FE_ALL_EXCEPT);                                      \
    volatile __typeof__(expression) result = expression;               \
    int raised = fetestexcept(FE_ALL_EXCEPT);                          \
    printf(" " format "%s", result, raised ? " (raised)" : "");        \
  } while (0)

volatile double one = 1, large = 0x1.8p31, zero = 0;
volatile float single = 3;
volatile unsigned odd = 0x7fffffff, top = 0x80000100;

int main(void) {
  const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int at = 0; at < 4; at++) {
    fesetround(modes[at]);
    SHOW("%d", FLT_ROUNDS);
    SHOW("%u", (unsigned)one);
    SHOW("%u", (unsigned)large);
    SHOW("%u", (unsigned)single);
    SHOW("%u", (unsigned)zero);
    SHOW("%a", (double)odd);
    SHOW("%a", (float)top);
    SHOW("%a", (double)(odd >> 31));
#if defined __x86_64__ || defined __i386__
    feclearexcept(FE_ALL_EXCEPT);
    volatile unsigned long long wide = one;
    wide = single;
    wide = large * large;
    wide = 0x7fffffffffffffff;
    volatile long double exact = wide;
    if (fetestexcept(FE_ALL_EXCEPT)) return 1;
#endif
    puts("");
  }
}
