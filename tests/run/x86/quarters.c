// Intrinsics of 512 bits, which libraries keep beside their others and choose at run time. Each must
// give what its 128-bit form gives for each quarter.
// targets: x86_64
// cflags: -mavx512f -mavx512bw -mavx512vl -maes -mvaes -mpclmul -mvpclmulqdq
// host: avx512
// levels: O0
#include <immintrin.h>
#include <stdio.h>
#include <string.h>

typedef union {
  __m512i whole;
  __m128i quarters[4];
  unsigned words[16];
} Vector;

static Vector x, y, z;
static int agreed;

static void check(const char *name, Vector *actual, Vector *expected) {
  if (memcmp(actual, expected, sizeof *actual))
    puts(name);
  else
    agreed++;
}

#define AGREE(wide, narrow)                                                   \
  {                                                                           \
    Vector actual, expected;                                                  \
    __m512i a = x.whole, b = y.whole, c = z.whole;                            \
    actual.whole = wide;                                                      \
    for (int i = 0; i < 4; i++) {                                             \
      __m128i a = x.quarters[i], b = y.quarters[i], c = z.quarters[i];        \
      expected.quarters[i] = narrow;                                          \
    }                                                                         \
    check(#wide, &actual, &expected);                                         \
  }
#define SAME(name, ...) AGREE(_mm512_##name(__VA_ARGS__), _mm_##name(__VA_ARGS__))
#define BLOCKS(name, ...) AGREE(_mm512_##name##_epi128(__VA_ARGS__), _mm_##name##_si128(__VA_ARGS__))
#define SHIFT(name, lanes) SAME(name##_##lanes, a, _mm_cvtsi32_si128(3)) SAME(name##i_##lanes, a, 5)

int main(void) {
  for (unsigned i = 0, seed = 1; i < 48; i++)
    (i < 16 ? &x : i < 32 ? &y : &z)->words[i % 16] = seed = seed * 1664525 + 1013904223;
  BLOCKS(clmulepi64, a, b, 0x10) BLOCKS(aesenc, a, b) BLOCKS(aesenclast, a, b)
  BLOCKS(aesdec, a, b) BLOCKS(aesdeclast, a, b)
  SAME(packs_epi16, a, b) SAME(packs_epi32, a, b) SAME(packus_epi16, a, b) SAME(packus_epi32, a, b)
  SAME(avg_epu8, a, b) SAME(avg_epu16, a, b) SAME(madd_epi16, a, b) SAME(maddubs_epi16, a, b)
  SAME(mulhi_epi16, a, b) SAME(mulhi_epu16, a, b) SAME(mulhrs_epi16, a, b) SAME(sad_epu8, a, b)
  SAME(shuffle_epi8, a, b)
  SHIFT(sll, epi16) SHIFT(sll, epi32) SHIFT(sll, epi64) SHIFT(sra, epi16)
  SHIFT(srl, epi16) SHIFT(srl, epi32) SHIFT(srl, epi64) SHIFT(sra, epi32)
  AGREE(_mm512_ternarylogic_epi64(a, b, c, 0x96), a ^ b ^ c)
  AGREE(_mm512_ternarylogic_epi32(a, b, c, 0xca), (a & b) | (~a & c))
  AGREE(_mm512_ternarylogic_epi32(a, b, c, 0xff), _mm_set1_epi32(-1))
  AGREE(_mm512_setzero_si512(), _mm_ternarylogic_epi32(a, b, c, 0))
  AGREE(~(a | (b & ~c)), _mm_ternarylogic_epi64(a, b, c, 0x0b))
  printf("%d agree\n", agreed);
}
