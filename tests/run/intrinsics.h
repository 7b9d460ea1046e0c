// `CASE(type, expression)` hashes an expression of `a`, `b` and `c` over pairs of edge values.
#include <stdio.h>
#include <string.h>

enum { COUNT = 12 };
static unsigned char data[COUNT][32] __attribute__((aligned(32)));
static unsigned hash;

__attribute__((noinline)) static void mix(const void *bytes, size_t size) {
  for (size_t at = 0; at < size; at++) hash = (hash ^ ((const unsigned char *)bytes)[at]) * 16777619;
}

typedef void Case(const void *a, const void *b, const void *c);

__attribute__((noinline)) static void try(const char *name, Case *run) {
  hash = 1;
  for (int i = 0; i < COUNT; i++)
    for (int j = 0; j < COUNT; j++) run(data[i], data[j], data[(i + 2 * j + 1) % COUNT]);
  printf("%s %08x\n", name, hash);
}

static struct { const char *name; Case *run; } cases[400];
static int case_count;

#define JOIN(a, b) a##b
#define NAME(a, b) JOIN(a, b)
#define NUMBERED(number, type, ...)                                                     \
  static void NAME(case, number)(const void *pa, const void *pb, const void *pc) {      \
    type a = *(const type *)pa, b = *(const type *)pb, c = *(const type *)pc;           \
    __auto_type result = (__VA_ARGS__);                                                 \
    mix(&result, sizeof result);                                                        \
  }                                                                                     \
  __attribute__((constructor)) static void NAME(add, number)(void) {                    \
    cases[number].name = #type " " #__VA_ARGS__;                                        \
    cases[number].run = NAME(case, number);                                             \
    case_count++;                                                                       \
  }
#define CASE(...) NUMBERED(__COUNTER__, __VA_ARGS__)

static void try_all(void) {
  static const float floats[] = {0, -0.0f, 1.5f, -2.5f, 1e20f, __builtin_nanf(""), 3e-5f, 7};
  static const double doubles[] = {2.5, __builtin_nan(""), -1e300, 0.75};
  unsigned state = 1;
  memset(data[1], 0xff, 32);
  memcpy(data[2], floats, 32);
  memcpy(data[3], doubles, 32);
  memcpy(data[4], "a needle in hay, a needle\0\x7f\x80\0\x80\1", 32);
  data[5][0] = 3, data[5][8] = 33, data[5][20] = 31;
  for (int at = 6 * 32; at < COUNT * 32; at++)
    data[at / 32][at % 32] = (state = state * 1664525 + 1013904223) >> (at < 7 * 32 ? 29 : 24);
  memcpy(data[8], &doubles[1], 8);
  for (int number = 0; number < case_count; number++) try(cases[number].name, cases[number].run);
}
