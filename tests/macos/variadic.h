#include <stdio.h>

struct pair { long a, b; };
struct floats { float a, b, c; };
struct large { long words[5]; };
typedef int vector __attribute__((vector_size(16)));

// The named arguments overflow the registers, and are packed on the stack.
#define NAMED long a, long b, long c, long d, long e, long f, long g, long h, char i, short j, char k, int l, char m

#define DEFINE(name)                                                                           \
  void name(NAMED, ...) {                                                                      \
    __builtin_va_list list, copy;                                                              \
    __builtin_va_start(list, m);                                                               \
    __builtin_va_copy(copy, list);                                                             \
    printf("%ld %d %d %d %d %d\n", a + b + c + d + e + f + g + h, i, j, k, l, m);              \
    printf("%d\n", __builtin_va_arg(list, int));                                               \
    printf("%g\n", __builtin_va_arg(list, double));                                            \
    printf("%ld\n", __builtin_va_arg(list, struct pair).b);                                    \
    printf("%g\n", __builtin_va_arg(list, struct floats).c);                                   \
    printf("%d\n", __builtin_va_arg(list, int));                                               \
    printf("%ld\n", (long)(__builtin_va_arg(list, __int128) >> 64));                           \
    printf("%ld\n", __builtin_va_arg(list, struct large).words[4]);                            \
    printf("%d\n", __builtin_va_arg(list, vector)[3]);                                         \
    printf("%g %d\n", (double)__builtin_va_arg(list, long double), __builtin_va_arg(copy, int)); \
  }

#define CALL(name)                                                                             \
  name(1, 2, 3, 4, 5, 6, 7, 8, -9, -10, 11, -12, 13, -14, 1.5, (struct pair){1, 15},           \
       (struct floats){1, 2, 16.5}, 17, (__int128)18 << 64, (struct large){{[4] = 19}},        \
       (vector){1, 2, 3, 20}, 21.5L)

void ours(NAMED, ...), theirs(NAMED, ...), call_ours(void);
