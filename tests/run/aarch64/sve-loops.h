// Loops of each kind that the vectoriser gives scalable vectors.
#include <math.h>
#include "sve.h"

#define N 300
static struct {
  uint8_t u8[4 * N], v8[4 * N];
  int16_t s16[4 * N], t16[4 * N];
  int32_t s32[4 * N], t32[4 * N], at[N];
  int64_t s64[N], t64[N];
  _Float16 h[N];
  float f[2 * N], g[2 * N];
  double d[N], e[N];
} m;

#define LOOPS(X) \
  X(narrow, int, m.v8[i] = (m.u8[i] * 77 + m.v8[i] * 179 + 128) >> 8) \
  X(widen, int, m.t64[i] = (int64_t)(int8_t)m.u8[i] * m.s32[i] + (uint16_t)m.s16[i]) \
  X(shorten, int, m.v8[i] = m.s64[i] >> 13; m.t16[i] = m.s64[i] >> 40) \
  X(shifts, int, m.t32[i] = m.s32[i] >> (m.u8[i] & 31) ^ (uint32_t)m.s32[i] << (m.v8[i] & 31)) \
  X(rotate, int, uint32_t x = m.s32[i]; m.t32[i] = __builtin_rotateleft32(x, m.u8[i]) + __builtin_rotateright32(x, 7)) \
  X(divide, int, m.t32[i] = m.s32[i] / (m.u8[i] + 1) + (uint32_t)m.s32[i] % (m.v8[i] | 1u)) \
  X(constants, int, m.t32[i] = m.s32[i] / 7 + (uint32_t)m.s32[i] / 10 + m.s32[i] / 16 + m.s32[i] % 1000; m.v8[i] /= 3) \
  X(count_bits, int, uint32_t x = m.s32[i] | 64; m.t32[i] = __builtin_clz(x) + __builtin_ctz(x) * __builtin_popcount(x) ^ __builtin_bswap32(x)) \
  X(saturate, int, int s = m.s16[i] + m.t16[i]; m.t16[i] = s > 32767 ? 32767 : s < -32768 ? -32768 : s) \
  X(steps, int, m.t16[i] = i * 3; m.t64[i] += i) \
  X(masked, int, if (m.u8[i] & 1) m.t64[i] = m.s32[i] + m.s16[i]) \
  X(gather, int, m.t32[i] = m.s32[m.at[i]] + m.s16[m.u8[i]]; m.e[i] = m.d[m.at[i]]) \
  X(scatter, int, m.t32[m.at[i]] = m.s16[i]) \
  X(strided, int, m.t64[i] = m.s32[i * 5 % (4 * N)]) \
  X(reverse, int, m.t32[N - 1 - i] = m.s16[i]; if (m.u8[N - i] > 99) m.e[N - 1 - i] = 1) \
  X(recurrence, int16_t, m.t16[i] = m.s16[i] - r; r = m.s16[i]) \
  X(wide_recurrence, int64_t, m.v8[i] = m.s64[i] - r; r = m.s64[i]) \
  X(pairs, int, m.g[2 * i] = m.f[2 * i] - m.f[2 * i + 1]; m.g[2 * i + 1] = m.f[2 * i]) \
  X(triples, int, m.v8[3 * i] = m.u8[3 * i + 2]; m.v8[3 * i + 1] = m.u8[3 * i] + 1; m.v8[3 * i + 2] = m.u8[3 * i + 1]) \
  X(quads, int, for (int k = 0; k < 4; k++) m.t32[4 * i + k] = m.s16[4 * i + 3 - k] + k) \
  X(sum, int64_t, r += m.s32[i]) \
  X(count, int, r += m.u8[i] == 7 || m.u8[i] > 200) \
  X(dot, int, r += m.u8[i] * m.v8[i]) \
  X(signed_dot, int64_t, r += (int64_t)m.s16[i] * m.t16[i]) \
  X(half_dot, int, r += m.s16[i] * m.t16[i]) \
  X(extremes, int16_t, r = m.s16[i] < r ? m.s16[i] : r) \
  X(bits, uint8_t, r ^= m.u8[i]) \
  X(any, int, r = m.s32[i] % 256 == 3 ? 5 : r) \
  X(last, int, r = m.u8[i] > 250 ? i : r) \
  X(early_exit, int, if (m.u8[i] == m.v8[7]) return i) \
  X(ordered_sum, float, r += m.f[i] * 0.1f) \
  X(convert, int, m.g[i] = m.s64[i]; m.e[i] = m.u8[i] + (double)m.f[i]; m.t16[i] = m.d[i]; m.h[i] = m.f[i]) \
  X(compare, int, m.g[i] = m.f[i] < m.d[i] || !(m.f[i] != m.g[i]) ? -m.f[i] : fabsf(m.g[i])) \
  X(rounding, int, m.e[i] = floor(m.d[i]) + copysign(sqrt(fabs(m.d[i])), m.e[i]) + fmax(m.d[i], 2) + fma(m.d[i], m.e[i], 3))

#define DEFINE(name, type, body) \
  APART static type name(int n) { \
    type r = 0; \
    _Pragma("clang loop vectorize(enable) vectorize_width(scalable)") for (int i = 0; i < n; i++) { body; } \
    return r; \
  }
LOOPS(DEFINE)

static void test(void) {
  static volatile int lengths[] = {3, 67, N};
  for (volatile unsigned char *at = (unsigned char *)&m; at < (unsigned char *)(&m + 1); at++) *at = next() >> 40;
  for (volatile int i = 0; i < N; i++) {
    m.at[i] = next() % N, m.h[i] = i;
    m.f[i] = m.s16[i] / 8.f, m.f[N + i] = m.g[i] = m.g[N + i] = m.u8[i], m.d[i] = m.t16[i] / 3., m.e[i] = (int8_t)m.v8[i];
  }
#define RUN(name, type, body) \
  for (int k = 0; k < 3; k++) printf("%.17g ", (double)name(lengths[k])); \
  printf(#name " %lx\n", digest(&m, sizeof m));
  LOOPS(RUN)
}
