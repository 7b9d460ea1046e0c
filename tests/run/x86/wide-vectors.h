#include <stdarg.h>
#include <stdio.h>

typedef int Ints __attribute__((vector_size(32)));
typedef float Narrow __attribute__((vector_size(16)));

typedef struct {
  Ints (*mixed)(int, Ints, Narrow, Ints, double);
  Ints (*many)(Ints, Ints, Ints, Ints, Ints, Ints, Ints, Ints, long, Ints, Narrow, Ints);
  Ints (*unnamed)(int, ...);
  Ints (*forward)(Ints, Ints (*)(Ints));
} Functions;

static Ints mixed(int n, Ints a, Narrow narrow, Ints b, double d) { return a * n - b + (int)(narrow[3] * d); }

static Ints many(Ints a, Ints b, Ints c, Ints d, Ints e, Ints f, Ints g, Ints h, long n, Ints i, Narrow narrow, Ints j) {
  return ((((a * 3 + b) * 3 + c) * 3 + d) * 3 + e) * 3 + f * 5 + g * 7 + h * (int)n + i * (int)narrow[1] - j;
}

static Ints unnamed(int count, ...) {
  va_list list;
  va_start(list, count);
  Ints sum = {0};
  while (count--) sum = sum * 10 + va_arg(list, Ints);
  va_end(list);
  return sum;
}

static Ints forward(Ints a, Ints (*next)(Ints)) { return next(a + 1); }

static Ints twice(Ints a) { return a + a; }

static void show(Ints a) { printf("%d %d %d %d %d %d %d %d\n", a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]); }

static void call(const Functions *other) {
  Ints a = {1, 2, 3, 4, 5, 6, 7, 8}, b = {-9, 80, 700, 6, 50, 400, 3, 20};
  Narrow narrow = {1, 2, 3, 4};
  Ints first = other->mixed(3, a, narrow, b, 2.5);
  show(other->many(a, b, a + 1, b + 2, a + 3, b + 4, a + 5, first, 11, a * a, narrow, b * a));
  show(other->unnamed(3, a, b, first));
  show(other->forward(first, twice));
}
