// Runs each operation that x86 selects in its own way on edge values, and prints a hash of the
// results. Each includer picks a CPU.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline)) static
#define COUNT(array) (sizeof array / sizeof array[0])

static uint32_t hash;

NOINLINE void mix(const void *value, unsigned bytes) {
  for (unsigned i = 0; i < bytes; i++) hash = (hash ^ ((const uint8_t *)value)[i]) * 16777619u;
}

NOINLINE void report(const char *name) {
  printf("%s %08x\n", name, hash);
  hash = 1;
}

// A long double has padding.
#define SEE(expression)                                                      \
  do {                                                                       \
    __typeof__(expression) seen = (expression);                              \
    mix(&seen, _Generic(seen, long double: 10, default: sizeof seen));       \
  } while (0)

static volatile uint64_t integers[] = {
    0, 1, 0x7f, 0x80, 0xff, 0x8000, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000,
    0x8000000000000000, 0xfedcba9876543210, -128, -1,
};

#define INTEGERS(name, U, S)                                                            \
  NOINLINE void name(U a, U b, U *cell) {                                               \
    enum { BITS = 8 * sizeof(U) };                                                      \
    SEE(__builtin_clzg(a, (int)BITS)); SEE(__builtin_ctzg(a, (int)BITS));               \
    SEE(__builtin_popcountg(a));                                                        \
    SEE((U)(a << b % BITS)); SEE((U)(a >> b % BITS)); SEE((S)((S)a >> b % BITS));       \
    SEE((U)(a >> b % BITS | a << (U)-b % BITS));                                        \
    SEE((U)(a * 5u)); SEE((U)(a * 100u)); SEE((U)(a * 1000u)); SEE((U)(a + b * 4u + 9)); \
    SEE((U)(a & 0xff)); SEE((U)(a & 0xffff)); SEE((U)(a & 0x80000001u));                \
    if (b > 1 && (S)b != -1) { SEE(a / b); SEE(a % b); SEE((S)a / (S)b); SEE((S)a % (S)b); } \
    *cell = a;                                                                          \
    SEE(*cell > 0x7f); SEE((S)*cell < -100); SEE(*cell == 0x80); SEE((S)*cell == -128); \
    SEE((*cell & 0x80) != 0); SEE((*cell & 0x8000) == 0x8000); SEE((a | b) == 0);       \
    SEE((S)a < (S)b ? a : b); SEE(a >= b);                                              \
    *cell += b; SEE(*cell); *cell ^= 0x55; SEE(*cell); *cell -= a; SEE(*cell);          \
    SEE(__atomic_fetch_add(cell, b, __ATOMIC_SEQ_CST));                                 \
    SEE(__atomic_exchange_n(cell, a, __ATOMIC_SEQ_CST));                                \
    SEE(__sync_val_compare_and_swap(cell, b, (U)7));                                    \
    __atomic_thread_fence(__ATOMIC_SEQ_CST);                                            \
    SEE(*cell);                                                                         \
  }

INTEGERS(bytes, uint8_t, int8_t)
INTEGERS(halves, uint16_t, int16_t)
INTEGERS(words, uint32_t, int32_t)
INTEGERS(doublewords, uint64_t, int64_t)

// Sums and products of these are exact, so excess precision changes nothing.
static volatile double floats[] = {0, -0.0, 1, -2.5, 0.5, 1024, __builtin_inf(), __builtin_nan("")};

#define FLOATS(name, T)                                                                 \
  NOINLINE void name(T a, T b) {                                                        \
    SEE(a == b); SEE(a != b); SEE(a < b); SEE(a <= b); SEE(a > b); SEE(a >= b);         \
    SEE(!(a < b)); SEE(!(a >= b)); SEE(__builtin_isunordered(a, b));                    \
    SEE(__builtin_islessgreater(a, b)); SEE(a == b ? 3 : 9); SEE(a != b ? (T)3 : (T)9); \
    if (a == b) SEE(1);                                                                 \
    if (!__builtin_isfinite(a) || !__builtin_isfinite(b)) return;                       \
    SEE(a + b); SEE(a - b); SEE(a * b); SEE((a - b) / 4); SEE(-a); SEE(a < b ? a : b);  \
    SEE(__builtin_elementwise_abs(a)); SEE(__builtin_elementwise_sqrt(a * a));          \
    SEE(__builtin_elementwise_floor(a)); SEE(__builtin_elementwise_ceil(a));            \
    SEE(__builtin_elementwise_trunc(a)); SEE(__builtin_elementwise_rint(a));            \
    SEE(__builtin_elementwise_fma(a, b, (T)3));                                         \
    SEE((float)a); SEE((double)a); SEE((long double)a); SEE((int32_t)a);                \
    SEE((int64_t)(a * 0x1p40f)); SEE((uint32_t)(a * a * 2048)); SEE((uint64_t)(a * a * 0x1p43f)); \
  }                                                                                     \
  NOINLINE void name##_from(uint64_t n) {                                               \
    SEE((T)(int32_t)n); SEE((T)(uint32_t)n); SEE((T)(int64_t)n); SEE((T)n);             \
  }

FLOATS(singles, float)
FLOATS(doubles, double)
FLOATS(extended, long double)

#define LANES(V, a, b)                                                                  \
  SEE(a + b); SEE(a - b); SEE(a * b); SEE(-a);                                          \
  SEE(a == b); SEE(a != b); SEE(a < b); SEE(a <= b); SEE(a > b); SEE(a >= b);           \
  SEE((V){0} + a[1]);                                                                   \
  { V c = a; c[0] = b[1]; SEE(c); c[1] = b[0]; SEE(c); }                                \
  { V c = a; c[COUNT(c) - 1] = b[COUNT(c) - 2]; SEE(c); }

#define INTEGER_VECTORS(name, T)                                                        \
  typedef T name##_t __attribute__((vector_size(16)));                                  \
  NOINLINE void name(const void *first, const void *second) {                           \
    name##_t a, b;                                                                      \
    memcpy(&a, first, 16); memcpy(&b, second, 16);                                      \
    LANES(name##_t, a, b)                                                               \
    SEE(a & b); SEE(a | ~b); SEE(a << 3); SEE(a >> 5); SEE(a > 100);                    \
    SEE(__builtin_elementwise_min(a, b)); SEE(__builtin_elementwise_max(a, b));         \
    SEE(__builtin_reduce_or(a < b));                                                    \
  }

#define FLOAT_VECTORS(name, T)                                                          \
  typedef T name##_t __attribute__((vector_size(16)));                                  \
  NOINLINE void name(T x, T y) {                                                        \
    name##_t a = {x, y}, b = {y, 2};                                                    \
    SEE(~(a < b)); SEE(~(a >= b)); SEE(a == b); SEE(a != b);                            \
    if (!__builtin_isfinite(x) || !__builtin_isfinite(y)) return;                       \
    LANES(name##_t, a, b)                                                               \
    SEE(a / 4); SEE(__builtin_elementwise_abs(a)); SEE(__builtin_elementwise_floor(a)); \
    SEE(__builtin_elementwise_sqrt(a * a)); SEE(__builtin_elementwise_fma(a, b, a));    \
  }

#define EACH_VECTOR(apply)                                                              \
  apply(s8, int8_t) apply(u8, uint8_t) apply(s16, int16_t) apply(u16, uint16_t)         \
  apply(s32, int32_t) apply(u32, uint32_t) apply(s64, int64_t) apply(u64, uint64_t)

EACH_VECTOR(INTEGER_VECTORS)
FLOAT_VECTORS(packed_singles, float)
FLOAT_VECTORS(packed_doubles, double)

#define PAIRS(values, name, call)                                                       \
  for (unsigned i = 0; i < COUNT(values); i++)                                          \
    for (unsigned j = 0; j < COUNT(values); j++) call;                                  \
  report(#name);

int main(void) {
  static union { uint8_t b; uint16_t h; uint32_t w; _Alignas(8) uint64_t d; } cell;
  PAIRS(integers, bytes, bytes(integers[i], integers[j], &cell.b))
  PAIRS(integers, halves, halves(integers[i], integers[j], &cell.h))
  PAIRS(integers, words, words(integers[i], integers[j], &cell.w))
  PAIRS(integers, doublewords, doublewords(integers[i], integers[j], &cell.d))
#define RUN_FLOATS(name)                                                                \
  for (unsigned i = 0; i < COUNT(integers); i++) name##_from(integers[i]);              \
  PAIRS(floats, name, name(floats[i], floats[j]))
  RUN_FLOATS(singles) RUN_FLOATS(doubles) RUN_FLOATS(extended)
#define RUN_VECTORS(name, T)                                                            \
  PAIRS(integers, name, name((uint64_t[]){integers[i], integers[j]}, (uint64_t[]){integers[j], ~integers[i]}))
  EACH_VECTOR(RUN_VECTORS)
  PAIRS(floats, packed_singles, packed_singles(floats[i], floats[j]))
  PAIRS(floats, packed_doubles, packed_doubles(floats[i], floats[j]))
  return 0;
}
