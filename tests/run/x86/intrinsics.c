// The intrinsics of SSE to AVX2, CRC, AES, carry-less multiplication and BMI, on edge values.
// targets: x86_64 i686
// cflags: -march=haswell -maes -mclflushopt -mclwb -mrdseed -msha -mvaes -mvpclmulqdq
// host: qemu
// levels: O1
// also: asm
#include <immintrin.h>

#include "../intrinsics.h"

// An intrinsic in both widths.
#define INTS(name, ...) CASE(__m128i, _mm_##name(__VA_ARGS__)) CASE(__m256i, _mm256_##name(__VA_ARGS__))
#define PS(name, ...) CASE(__m128, _mm_##name##_ps(__VA_ARGS__)) CASE(__m256, _mm256_##name##_ps(__VA_ARGS__))
#define PD(name, ...) CASE(__m128d, _mm_##name##_pd(__VA_ARGS__)) CASE(__m256d, _mm256_##name##_pd(__VA_ARGS__))
#define FLOATS(...) PS(__VA_ARGS__) PD(__VA_ARGS__)
#define SCALARS(name, ...) CASE(__m128, _mm_##name##_ss(__VA_ARGS__)) CASE(__m128d, _mm_##name##_sd(__VA_ARGS__))
// Which NaN comes out of arithmetic depends on the order of the operands.
#define NUMBERS(x) ((__typeof(x))((__typeof((x) == (x)))(x) & ((x) == (x))))

INTS(packs_epi16, a, b) INTS(packs_epi32, a, b) INTS(packus_epi16, a, b) INTS(packus_epi32, a, b)
INTS(avg_epu8, a, b) INTS(avg_epu16, a, b) INTS(madd_epi16, a, b) INTS(maddubs_epi16, a, b)
INTS(mulhi_epi16, a, b) INTS(mulhi_epu16, a, b) INTS(mulhrs_epi16, a, b) INTS(sad_epu8, a, b)
INTS(mul_epu32, a, b) INTS(mul_epi32, a, b) INTS(mpsadbw_epu8, a, b, 0x1e)
INTS(hadd_epi16, a, b) INTS(hadd_epi32, a, b) INTS(hadds_epi16, a, b)
INTS(hsub_epi16, a, b) INTS(hsub_epi32, a, b) INTS(hsubs_epi16, a, b)
INTS(sign_epi8, a, b) INTS(sign_epi16, a, b) INTS(sign_epi32, a, b)
INTS(shuffle_epi8, a, b) INTS(blendv_epi8, a, b, c) INTS(alignr_epi8, a, b, 5) INTS(movemask_epi8, a)
INTS(sllv_epi32, a, b) INTS(sllv_epi64, a, b) INTS(srlv_epi32, a, b) INTS(srlv_epi64, a, b)
INTS(srav_epi32, a, b)
#define SHIFT(name, lanes) \
  INTS(name##_##lanes, a, *(const __m128i *)pb) INTS(name##i_##lanes, a, *(const char *)pb) INTS(name##i_##lanes, a, 5)
SHIFT(sll, epi16) SHIFT(sll, epi32) SHIFT(sll, epi64) SHIFT(sra, epi16)
SHIFT(srl, epi16) SHIFT(srl, epi32) SHIFT(srl, epi64) SHIFT(sra, epi32)
CASE(__m128i, _mm_minpos_epu16(a)) CASE(__m128i, _mm_lddqu_si128(pa)) CASE(__m256i, _mm256_lddqu_si256(pa))
#define TEST(flag) \
  CASE(__m128i, _mm_test##flag##_si128(a, b)) CASE(__m256i, _mm256_test##flag##_si256(a, b)) FLOATS(test##flag, a, b)
TEST(z) TEST(c) TEST(nzc)
CASE(__m256i, _mm256_permutevar8x32_epi32(a, b)) CASE(__m256, _mm256_permutevar8x32_ps(a, (__m256i)b))
CASE(__m256i, _mm256_permute2x128_si256(a, b, 0x21)) CASE(__m256i, _mm256_permute4x64_epi64(a, 0x9c))

FLOATS(min, a, b) FLOATS(max, a, b) SCALARS(min, a, b) SCALARS(max, a, b)
FLOATS(addsub, NUMBERS(a), NUMBERS(b)) FLOATS(hadd, NUMBERS(a), NUMBERS(b)) FLOATS(hsub, NUMBERS(a), NUMBERS(b))
PS(dp, NUMBERS(a), NUMBERS(b), 0x7b) CASE(__m128d, _mm_dp_pd(NUMBERS(a), NUMBERS(b), 0x32))
FLOATS(fmaddsub, NUMBERS(a), NUMBERS(b), NUMBERS(c))
PS(rcp, a) PS(rsqrt, a) CASE(__m128, _mm_rcp_ss(a)) CASE(__m128, _mm_rsqrt_ss(a))
FLOATS(round, a, 9) SCALARS(round, a, b, 10) FLOATS(blendv, a, b, c) FLOATS(movemask, a)
FLOATS(permutevar, a, b != c) CASE(__m128, _mm_permutevar_ps(a, (__m128i)b)) CASE(__m128, _mm_insert_ps(a, b, 0x92))
#define COMPARE(number) CASE(__m256, _mm256_cmp_ps(a, b, number)) CASE(__m128d, _mm_cmp_sd(a, b, number))
COMPARE(0) COMPARE(1) COMPARE(2) COMPARE(3) COMPARE(4) COMPARE(5) COMPARE(6) COMPARE(7) COMPARE(8)
COMPARE(9) COMPARE(10) COMPARE(11) COMPARE(12) COMPARE(13) COMPARE(14) COMPARE(15) COMPARE(29)
CASE(__m128, _mm_cmplt_ss(a, b))
#define ORDER(name) SCALARS(comi##name, a, b) SCALARS(ucomi##name, a, b)
ORDER(eq) ORDER(neq) ORDER(lt) ORDER(le) ORDER(gt) ORDER(ge)
CASE(__m128, _mm_cvtss_si32(a)) CASE(__m128, _mm_cvttss_si32(a))
CASE(__m128d, _mm_cvtsd_si32(a)) CASE(__m128d, _mm_cvttsd_si32(a)) CASE(__m128, _mm_cvtsd_ss(a, (__m128d)b))
CASE(__m128, _mm_cvtps_epi32(a)) CASE(__m128, _mm_cvttps_epi32(a))
CASE(__m256, _mm256_cvtps_epi32(a)) CASE(__m256, _mm256_cvttps_epi32(a))
CASE(__m128d, _mm_cvtpd_epi32(a)) CASE(__m128d, _mm_cvttpd_epi32(a)) CASE(__m128d, _mm_cvtpd_ps(a))
CASE(__m256d, _mm256_cvtpd_epi32(a)) CASE(__m256d, _mm256_cvttpd_epi32(a)) CASE(__m256d, _mm256_cvtpd_ps(a))
CASE(__m128, _mm_cvtps_ph(a, 1)) CASE(__m256, _mm256_cvtps_ph(a, 0)) CASE(__m128i, NUMBERS(_mm_cvtph_ps(a)))

INTS(maskload_epi32, pa, b) INTS(maskload_epi64, pa, b) FLOATS(maskload, pa, b < c)
#define STORE(type, name, ...) CASE(type, (name(__VA_ARGS__), c))
STORE(__m128i, _mm_maskstore_epi32, (int *)&c, a, b) STORE(__m256i, _mm256_maskstore_epi64, (long long *)&c, a, b)
STORE(__m256, _mm256_maskstore_ps, (float *)&c, (__m256i)a, b) STORE(__m128i, _mm_maskmoveu_si128, a, b, (char *)&c)
#define NEAR(x) ((x) >> 61)
#define SMALL(x) ((__m128i)(*(const __v4si *)&(x) >> 29))
INTS(mask_i64gather_epi64, a, (const long long *)data[6], NEAR(b), c, 8)
INTS(mask_i32gather_epi64, a, (const long long *)data[6], SMALL(b), c, 2)
CASE(__m128i, _mm_mask_i64gather_epi32(a, (const int *)data[6], NEAR(b), c, 4))
CASE(__m256i, _mm256_i64gather_ps((const float *)data[6], NEAR(b), 1))
CASE(__m256i, _mm256_i32gather_epi32((const int *)data[6], (__m256i)((__v8si)b >> 29), 4))

#define STRINGS(name, mode) \
  CASE(__m128i, _mm_cmpistr##name(a, b, mode)) CASE(__m128i, _mm_cmpestr##name(a, c[0] & 31, b, c[1] & 15, mode))
STRINGS(m, 0x40) STRINGS(i, 0x0c) STRINGS(a, 0x08) STRINGS(c, 0) STRINGS(o, 0x04) STRINGS(s, 0x01) STRINGS(z, 0x18)
CASE(__m128i, _mm_clmulepi64_si128(a, b, 0x10)) CASE(__m128i, _mm_clmulepi64_si128(a, b, 0x01))
CASE(__m128i, _mm_aesenc_si128(a, b)) CASE(__m128i, _mm_aesenclast_si128(a, b))
CASE(__m128i, _mm_aesdec_si128(a, b)) CASE(__m128i, _mm_aesdeclast_si128(a, b))
CASE(__m128i, _mm_aesimc_si128(a)) CASE(__m128i, _mm_aeskeygenassist_si128(a, 0x1b))

CASE(unsigned, _mm_crc32_u8(a, b)) CASE(unsigned, _mm_crc32_u16(a, b)) CASE(unsigned, _mm_crc32_u32(a, b))
#define WORDS(type, bits)                                                                       \
  CASE(type, _pdep_u##bits(a, b)) CASE(type, _pext_u##bits(a, b)) CASE(type, _bzhi_u##bits(a, b & 15)) \
  CASE(type, __bextr_u##bits(a, b & 0xf0f))                                                     \
  CASE(type, ({ type carry = _addcarry_u##bits(c, a, b, &c); c * 2 + carry; }))                 \
  CASE(type, ({ type borrow = _subborrow_u##bits(c, a, b, &c); c * 2 + borrow; }))
WORDS(unsigned, 32)
#ifdef __x86_64__
WORDS(unsigned long long, 64) CASE(unsigned long long, _mm_crc32_u64(a, b))
CASE(__m128, _mm_cvtss_si64(a)) CASE(__m128, _mm_cvttss_si64(a))
CASE(__m128d, _mm_cvtsd_si64(a)) CASE(__m128d, _mm_cvttsd_si64(a))
#endif

// QEMU lacks these instructions, so only their encodings are checked.
__m128i not_run(__m128i a, __m128i b, __m128i c, __m256i *wide, unsigned *seed) {
  *wide = _mm256_aesenc_epi128(_mm256_clmulepi64_epi128(wide[1], wide[2], 0x10), wide[3]);
  seed[1] = _rdseed32_step(seed) + __builtin_ia32_rdpmc(seed[2]);
  a = _mm_sha1rnds4_epu32(_mm_sha1nexte_epu32(_mm_sha1msg2_epu32(_mm_sha1msg1_epu32(a, b), c), b), c, 2);
  return _mm_sha256rnds2_epu32(_mm_sha256msg2_epu32(_mm_sha256msg1_epu32(a, b), c), b, c);
}

static void system_state(void) {
  unsigned saved = _mm_getcsr(), processor = -1, random;
  volatile float half = 2.5f;
  _mm_setcsr(saved | _MM_ROUND_UP);
  printf("%d ", _mm_cvtss_si32(_mm_set_ss(half)));
  _mm_setcsr(saved);
  _mm_pause(), _mm_lfence(), _mm_sfence(), _mm_mfence(), _mm256_zeroupper();
  _mm_clflush(data), _mm_clflushopt(data), _mm_clwb(data);
  unsigned long long first = __rdtsc(), second = __builtin_ia32_rdtscp(&processor);
  printf("%d %d %d ", first != 0 && second - first < 1ull << 40, processor != -1u, _rdrand32_step(&random));
  printf("%llx\n", (unsigned long long)_xgetbv(0) & 7);
}

int main(void) {
  try_all();
  system_state();
}
