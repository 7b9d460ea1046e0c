// Every fold of the selector, on values at the edges of their types.
// targets: aarch64
// levels: O2
// cflags: -fwrapv -fno-math-errno -ffp-contract=off
// also: asm static
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint64_t u64;
typedef int64_t s64;
typedef uint32_t u32;
typedef int32_t s32;
typedef unsigned __int128 u128;

static const u64 edges[] = {0, 1, 7, 63, 0x80, 0x8001, 0x7fffffff, 0x80000000, 0xfffffffe,
                            0x123456789abcdef1, 1ul << 63, -4096, -5, -1};
enum { EDGES = sizeof edges / sizeof *edges };
u64 table[64];

#define CASES(X) \
  X(immediates, (a + 4095) ^ (b - 0x7000) ^ (a + 0x1001) * ((u32)b - 4096)) \
  X(masks, (a & 0xff00ff00ff00ff00) + (b | 0x3c) + (a ^ 0x5555555555555555) + ((u32)b & 0xf000000f)) \
  X(constants, (a * 0xffff1234ffff5678) ^ (b * 0xffff0000) ^ (a * 0x1000000010000) ^ (b * -70000)) \
  X(shifted, (a + (b << 7)) ^ (a - (b >> 3)) ^ (b & (u64)((s64)a >> 9)) ^ ((u32)a | (u32)b << 31)) \
  X(inverted, (a & ~b) + 3 * (b | ~(a + 1)) + ~(a * b)) \
  X(extended, (a + (s32)b) ^ (a - ((u64)(uint16_t)b << 3)) ^ (b + (u64)(int8_t)a)) \
  X(fields, (a >> 60 & 15) + ((u32)b >> 5 & 0x3ff) + ((u64)(s32)a << 9) * ((u64)(u32)b << 40)) \
  X(products, a * b + (a ^ 5) * (b ^ 9) - (u64)((u128)a * b >> 64) + (u64)((__int128)(s64)a * (s64)b >> 64)) \
  X(long_products, (a + (s64)(s32)b * 24) ^ (b + (u64)(u32)a * (u32)(b >> 9)) ^ (a + (s64)(s32)(a >> 3) * (u32)(b >> 1))) \
  X(quotients, a / (b | 1) + (s64)a % (s64)((b & 0xff) + 1) + (u32)b % ((u32)a | 1) + (s32)a / (s32)((b & 7) + 1)) \
  X(shifts, (a << (b & 63)) ^ ((u32)a >> (b & 31)) ^ ((s64)a >> (b & 63)) ^ __builtin_rotateright64(a, b) ^ __builtin_rotateleft32(b, 5)) \
  X(bits, __builtin_popcountl(a) + 64 * __builtin_popcount(b) + __builtin_clzl(a | 1) * __builtin_ctz(b | 1u << 31) + __builtin_bswap64(a) + __builtin_bswap32(b) + __builtin_bitreverse64(b)) \
  X(choices, (a < b ? a : 1) + ((s64)a > -5 ? -1 : b) + ((u32)a & 0x30 ? 0 : b) + (a & b ? a : 9) + ((s64)a < (s32)b)) \
  X(pairs, (u64)((((u128)a << 64 | b) + ((u128)b << 64 | b)) >> 64) + (u64)((((u128)a << 64 | a) - b) >> 64) + ((__int128)((u128)a << 64 | b) < (__int128)((u128)b << 64 | a))) \
  X(loads, table[a & 63] + ((int8_t *)table)[(u32)b % 500] + ((int16_t *)table + 128)[(s32)a % 100] + ((s32 *)table)[b & 127] + table[5] + ((uint16_t *)table)[7]) \
  X(to_float, (s64)((double)(s32)a * 0.1 + (float)(u32)b * 2.5f - (double)(a >> 20) / 3e10 + (float)((s64)b >> 30) * 100.0f)) \
  X(from_float, (u32)(float)(a & 0xffff) + (s32)-(double)(b & 0xfff) * 3 + (u64)__builtin_sqrt(a) + (s64)__builtin_fabsf((s32)b * 0.7f)) \
  X(rounding, (s64)(__builtin_floor((s32)a / 3.0) + 2 * __builtin_ceilf((s32)b / 7.0f) + 3 * __builtin_trunc((s32)b / 9.0) + 5 * __builtin_round((s32)a / 2.0) + 7 * __builtin_rint((s32)a / 2.0))) \
  X(ordering, (s64)(((double)(s32)a / (s32)b < 0.0 ? 3.0 : 31.0) + (!((float)(s32)a / (s32)b >= 1) ? 8 : 0) + __builtin_fmin((s32)a, (s32)b) + 3 * __builtin_fmaxf((s32)a, 0.125f)))

#define DEFINE(name, value) __attribute__((noinline)) u64 name(u64 a, u64 b) { return value; }
CASES(DEFINE)

#define LANES(name, lane, value) \
  __attribute__((noinline)) u64 name(u64 first, u64 second) { \
    typedef lane vector __attribute__((vector_size(16))); \
    static volatile vector in[2], out; \
    for (unsigned i = 0; i < 16 / sizeof(lane); i++) { \
      in[0][i] = (lane)(s32)(first * (i + 1)); \
      in[1][i] = (lane)((s32)second >> i | 1); \
    } \
    vector a = in[0], b = in[1]; \
    out = value; \
    vector result = out; \
    u64 halves[2]; \
    memcpy(halves, &result, 16); \
    return halves[0] * 3 + halves[1]; \
  }
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define INTEGER (a * b + (a >> 3) - (b << 5) ^ (MIN(a, b) | 0x11) ^ (MAX(a, b) & b[1]))
#define FLOAT(f) (f##_fma(a, b, -a) / b[1] + f##_sqrt(f##_abs(b)) * f##_floor(a / 3) - \
  f##_ceil(a / b) + f##_trunc(b / 7) + f##_round(b / 2) * f##_rint(a / 2) + MIN(a, b) - MAX(a, b / 5))
#define VECTORS(X) \
  X(signed_bytes, int8_t, INTEGER) X(bytes, uint8_t, INTEGER + __builtin_elementwise_popcount(a)) \
  X(halves, int16_t, INTEGER) X(words, u32, INTEGER) X(doublewords, s64, INTEGER) \
  X(chosen, u32, first < second ? a + ((vector){1, 2, 3, 4}) : b ^ 0xff00) \
  X(floats, float, FLOAT(__builtin_elementwise)) X(doubles, double, FLOAT(__builtin_elementwise))
VECTORS(LANES)

static void check(const char *name, u64 (*operation)(u64, u64)) {
  u64 sum = 0;
  for (int i = 0; i < EDGES * EDGES; i++)
    sum = __builtin_rotateleft64(sum, 7) * 31 + operation(edges[i / EDGES], edges[i % EDGES]);
  printf("%s %016lx\n", name, sum);
}

int main(void) {
  for (int i = 0; i < 64; i++)
    table[i] = 0x9e3779b97f4a7c15 * (i + 1);
#define CHECK(name, ...) check(#name, name);
  CASES(CHECK)
  VECTORS(CHECK)
}
