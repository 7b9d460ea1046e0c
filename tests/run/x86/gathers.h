// The gathers, scatters and extensions of halves that intrinsics ask for.
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>

static volatile union __attribute__((aligned(64))) {
  int32_t words[16];
  int64_t quads[8];
} narrow = {{3, -2, 7, 0, -9, 1, 4, -1, 8, 2, -5, 6, -7, 5, 9, -3}}, wide = {.quads = {-4, 2, 0, 7, -8, 1, 5, -6}};
static uint32_t memory[64], hash;
#define AS(type, source) (*(volatile type *)&source)
#define MIDDLE ((void *)(memory + 32))

static void mix(const void *start, int size) {
  for (int at = 0; at < size; at++) hash = (hash ^ ((uint8_t *)start)[at]) * 16777619;
}

#define SEE(value) { __auto_type result = value; mix(&result, sizeof result); }
#define GATHER(width, name, type, indices) \
  SEE(width##_##name(MIDDLE, indices, 4)) SEE(width##_mask_##name(AS(type, wide), MIDDLE, indices, AS(type, narrow), 8))
#define EVEX(width, mmask, from, to, type, indices)                                        \
  SEE(width##_##mmask##_##from##gather_##to(AS(type, wide), narrow.words[1] * 77, indices, MIDDLE, 4)) \
  width##_mask_##from##scatter_##to(MIDDLE, narrow.words[4] * 91, indices, AS(type, narrow), 8);        \
  mix(memory, sizeof memory);

int main(void) {
  for (uint32_t at = 0; at < 64; at++) memory[at] = at * 0x1234567 & 0x3fffbfff;
  GATHER(_mm, i32gather_epi32, __m128i, AS(__m128i, narrow)) GATHER(_mm, i64gather_ps, __m128, AS(__m128i, wide))
  GATHER(_mm, i32gather_pd, __m128d, AS(__m128i, narrow)) GATHER(_mm, i64gather_epi64, __m128i, AS(__m128i, wide))
  GATHER(_mm256, i32gather_ps, __m256, AS(__m256i, narrow)) GATHER(_mm256, i64gather_epi32, __m128i, AS(__m256i, wide))
  GATHER(_mm256, i32gather_epi64, __m256i, AS(__m128i, narrow)) GATHER(_mm256, i64gather_pd, __m256d, AS(__m256i, wide))
  SEE(_mm_cvtph_ps(_mm_loadu_si128(MIDDLE))) SEE(_mm256_cvtph_ps(_mm_loadu_si128(MIDDLE) ^ AS(__m128i, wide)))
  SEE(_cvtsh_ss(narrow.words[2] << 11))
#ifdef __AVX512F__
  SEE(_mm512_cvtph_ps(_mm256_loadu_si256(MIDDLE)))
  EVEX(_mm, mmask, i64, epi32, __m128i, AS(__m128i, wide)) EVEX(_mm, mmask, i32, pd, __m128d, AS(__m128i, narrow))
  EVEX(_mm256, mmask, i64, ps, __m128, AS(__m256i, wide)) EVEX(_mm256, mmask, i32, epi64, __m256i, AS(__m128i, narrow))
  EVEX(_mm512, mask, i32, epi32, __m512i, AS(__m512i, narrow)) EVEX(_mm512, mask, i64, ps, __m256, AS(__m512i, wide))
  EVEX(_mm512, mask, i32, pd, __m512d, AS(__m256i, narrow)) EVEX(_mm512, mask, i64, epi64, __m512i, AS(__m512i, wide))
#endif
  printf("%08x\n", hash);
}
