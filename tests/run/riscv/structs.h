// The structs that travel in floating-point registers, and their nearest kin that do not.
#include <stdarg.h>
#include <stdio.h>

typedef struct { float a, b; } Floats;
typedef struct { double a; float b; } Mixed;
typedef struct { char a; double b; } IntFirst;
typedef struct { float a; long long b; } LongLast;
typedef struct { struct { double a; }; struct { double b; }; } Nested;
typedef struct __attribute__((packed)) { short a; float b; } Packed;
typedef struct { float a; int b : 9; } Bits;
typedef struct { float a, b, c; } Three;
typedef struct { long double a; char b; } Large;

#define EACH(F) F(Floats) F(Mixed) F(IntFirst) F(LongLast) F(Nested) F(Packed) F(Bits) F(Three) F(Large)

// The second meets the last of each kind of register, and the third none.
#define SIGNATURE(T, name)                                                                        \
  T name##T(T x, float f1, float f2, double d1, float f3, float f4, T y, unsigned u, int i1,      \
            int i2, int i3, long long split, T z, double d2, float f5)

#define DEFINE(T, name)                                                                           \
  SIGNATURE(T, name) {                                                                            \
    printf("%d %d %d %d %d\n", (int)x.b, (int)y.a, (int)z.b, u > 5u << 29, i1 + i2 + i3 + (int)(split >> 32)); \
    z.a += x.a + y.b + f1 + f2 + d1 + f3 + f4 + d2 + f5;                                          \
    return z;                                                                                     \
  }

#define CALL(T, name)                                                                             \
  {                                                                                               \
    T x = {.a = 1, .b = 2}, y = {.a = 3, .b = 4}, z = {.a = 5, .b = 6};                           \
    z = name##T(x, 1, 2, 3, 4, 5, y, -2u, 7, 8, 9, 10ll << 32, z, 11, 12);                        \
    printf("%d %d\n", (int)z.a, (int)z.b);                                                        \
  }

#define VARIADIC(name)                                                                            \
  int name(int count, ...) {                                                                      \
    va_list list;                                                                                 \
    va_start(list, count);                                                                        \
    int sum = 0;                                                                                  \
    while (count--) {                                                                             \
      sum = 3 * sum + va_arg(list, double);                                                       \
      sum += va_arg(list, int);                                                                   \
      sum += va_arg(list, long double);                                                           \
      sum += va_arg(list, Floats).b;                                                              \
    }                                                                                             \
    va_end(list);                                                                                 \
    return sum;                                                                                   \
  }
#define UNNAMED 2, 1.0, 2, 3.0l, (Floats){4, 5}, 6.0, 7, 8.0l, (Floats){9, 10}

#define DECLARE(T) SIGNATURE(T, ours); SIGNATURE(T, theirs);
EACH(DECLARE)
int our_sum(int, ...), their_sum(int, ...);
void call_ours(void);
