// An interpreter's handlers, which jump to each other with their state in many registers.
// targets: x86_64 aarch64
// levels: O1
#include <stdio.h>

#define STATE const char *code, long a, long b, long c, long d, long e, long f, long g, long h, double x
#define HANDLER(name) __attribute__((preserve_none, noinline)) static long name(STATE)
#define NEXT(...) __attribute__((musttail)) return handlers[code[1] - '0'](code + 1, __VA_ARGS__)

static long (*const handlers[4])(STATE) __attribute__((preserve_none));

__attribute__((preserve_most, noinline)) static void rare(long a) { printf("%ld\n", a); }

HANDLER(stop) { return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + x; }
HANDLER(turn) { NEXT(b, c, d, e, f, g, h, a, x * 2); }
HANDLER(show) { rare(a); NEXT(a + 1, b, c, d, e, f, g, h, x); }
HANDLER(print) { printf("%ld %g\n", h, x); NEXT(a, b, c, d, e, f, g, h - a, x); }

static long (*const handlers[4])(STATE) __attribute__((preserve_none)) = {stop, turn, show, print};

int main(int count, char **names) {
  printf("%ld %d\n", turn("12131230", 1, 2, 3, 4, 5, 6, 7, 8, 0.5), count);
}
