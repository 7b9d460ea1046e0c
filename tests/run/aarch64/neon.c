// The intrinsics of NEON, AES, SHA-256, carry-less multiplication and CRC, on edge values.
// targets: aarch64
// cflags: -march=armv8-a+crc+aes+sha2 -flax-vector-conversions=all
// host: qemu
// levels: O1
// also: asm
#include <arm_acle.h>
#include <arm_neon.h>

#include "../intrinsics.h"

// An intrinsic on 64 and on 128 bits.
#define BOTH(name, suffix, lane, short, long, ...) \
  CASE(lane##x##short##_t, name##_##suffix(__VA_ARGS__)) CASE(lane##x##long##_t, name##q_##suffix(__VA_ARGS__))
#define S8(name, ...) BOTH(name, s8, int8, 8, 16, __VA_ARGS__)
#define U8(name, ...) BOTH(name, u8, uint8, 8, 16, __VA_ARGS__)
#define S16(name, ...) BOTH(name, s16, int16, 4, 8, __VA_ARGS__)
#define U16(name, ...) BOTH(name, u16, uint16, 4, 8, __VA_ARGS__)
#define S32(name, ...) BOTH(name, s32, int32, 2, 4, __VA_ARGS__)
#define U32(name, ...) BOTH(name, u32, uint32, 2, 4, __VA_ARGS__)
#define SIGNS(...) S8(__VA_ARGS__) U16(__VA_ARGS__) S32(__VA_ARGS__)
#define FLOATS(name, ...) BOTH(name, f32, float32, 2, 4, __VA_ARGS__) CASE(float64x2_t, name##q_f64(__VA_ARGS__))

SIGNS(vqadd, a, b) SIGNS(vqsub, a, b) SIGNS(vshl, a, b) SIGNS(vrshl, a, b) SIGNS(vqshl, a, b)
SIGNS(vqrshl, a, b) SIGNS(vhadd, a, b) SIGNS(vrhadd, a, b) SIGNS(vhsub, a, b) SIGNS(vabd, a, b)
SIGNS(vpadd, a, b) SIGNS(vpmax, a, b) SIGNS(vpmin, a, b) SIGNS(vmax, a, b) SIGNS(vmin, a, b)
SIGNS(vpaddl, a) SIGNS(vaddv, a) SIGNS(vmaxv, a) SIGNS(vminv, a) S8(vaddlv, a) U16(vaddlv, a)
CASE(uint8x8_t, vsli_n_u8(a, b, 3)) CASE(uint64x2_t, vsliq_n_u64(a, b, 0)) CASE(int16x8_t, vrshrq_n_s16(a, 2))
CASE(uint8x16_t, vsriq_n_u8(a, b, 8)) CASE(uint32x2_t, vsri_n_u32(a, b, 9)) SIGNS(vtst, a, b) SIGNS(vbsl, a, b, c)
S8(vabs, a) S16(vqabs, a) S32(vqneg, a) S16(vcls, a) U32(vclz, a) U8(vcnt, a) U8(vrbit, a)
S16(vqdmulh, a, b) S32(vqrdmulh, a, b) BOTH(vmul, p8, poly8, 8, 16, a, b) S16(vmla, a, b, c) U8(vmls, a, b, c)
CASE(int64x2_t, vqaddq_s64(a, b)) CASE(uint64x2_t, vpaddq_u64(a, b)) CASE(uint64x2_t, vaddvq_u64(a))
CASE(int8x8_t, vmull_s8(a, b)) CASE(uint32x4_t, vmull_high_u32(a, b)) CASE(int16x4_t, vqdmull_s16(a, b))
CASE(poly8x8_t, vmull_p8(a, b)) CASE(uint64_t, vmull_p64(a, b)) CASE(uint8x16_t, vaddl_high_u8(a, b))
CASE(int16x8_t, vqmovn_s16(a)) CASE(uint64x2_t, vqmovn_u64(a)) CASE(int32x4_t, vqmovun_s32(a))
CASE(int16x8_t, vraddhn_s16(a, b)) CASE(int64x2_t, vrsubhn_s64(a, b)) CASE(uint16x8_t, vshrn_n_u16(a, 4))
CASE(int32x4_t, vrshrn_n_s32(a, 16)) CASE(int16x8_t, vqshrn_n_s16(a, 1)) CASE(uint64x2_t, vqshrn_n_u64(a, 9))
CASE(int32x4_t, vqrshrn_n_s32(a, 5)) CASE(uint16x8_t, vqrshrn_n_u16(a, 8))
CASE(int16x8_t, vqshrun_n_s16(a, 2)) CASE(int64x2_t, vqrshrun_n_s64(a, 31))
SIGNS(vzip1, a, b) SIGNS(vuzp2, a, b) SIGNS(vtrn2, a, b) SIGNS(vrev64, a) SIGNS(vext, a, b, 1)

CASE(uint8x16_t, vqtbl1q_u8(a, b)) CASE(uint8x16_t, vqtbx1q_u8(a, b, c)) CASE(uint8x8_t, vtbl1_u8(a, b))
CASE(uint8x16_t, vqtbl2q_u8(((uint8x16x2_t){a, b}), c))
CASE(uint8x16_t, vqtbl4_u8(((uint8x16x4_t){a, b, ~a, ~b}), vget_high_u8(c)))
CASE(uint8x16_t, vqtbx3q_u8(~c, ((uint8x16x3_t){a, b, a + b}), c))
CASE(char, vld2q_u8(pa)) CASE(char, vld3q_u16((void *)data[6])) CASE(char, vld4_u8(pa)) CASE(char, vld2_u64(pa))
CASE(char, vld1q_u32_x2(pa)) CASE(char, vld1_u8_x3(pa))
#define STORE(type, name, ...) CASE(type, ({ struct { type all[4]; } out = {}; name((void *)&out, (__VA_ARGS__)); out; }))
STORE(uint8x16_t, vst2q_u8, (uint8x16x2_t){a, b}) STORE(uint8x8_t, vst3_u8, (uint8x8x3_t){a, b, c})
STORE(uint32x4_t, vst4q_u32, (uint32x4x4_t){a, b, c, ~a}) STORE(uint16x8_t, vst1q_u16_x3, (uint16x8x3_t){a, b, c})

FLOATS(vmax, a, b) FLOATS(vmin, a, b) FLOATS(vmaxnm, a, b) FLOATS(vminnm, a, b) FLOATS(vabd, a, b)
FLOATS(vpadd, a, b) FLOATS(vpmax, a, b) FLOATS(vpmin, a, b)
FLOATS(vpmaxnm, a, b) FLOATS(vpminnm, a, b) FLOATS(vmulx, a, b) FLOATS(vcage, a, b) FLOATS(vcagt, a, b)
FLOATS(vaddv, a) FLOATS(vmaxv, a) FLOATS(vminv, a) FLOATS(vmaxnmv, a) FLOATS(vminnmv, a)
U32(vrecpe, a) U32(vrsqrte, a) S8(vuqadd, a, b) U16(vsqadd, a, b)
FLOATS(vrecpe, a) FLOATS(vrecps, a, b) FLOATS(vrsqrte, a) FLOATS(vrsqrts, a, b)
#define CONVERT(name) CASE(float32x2_t, name##_s32_f32(a)) CASE(float64x2_t, name##q_u64_f64(a))
CONVERT(vcvt) CONVERT(vcvtn) CONVERT(vcvta) CONVERT(vcvtm) CONVERT(vcvtp)

CASE(uint8x16_t, vaesmcq_u8(vaeseq_u8(a, b))) CASE(uint8x16_t, vaesimcq_u8(vaesdq_u8(a, b)))
CASE(uint32x4_t, vsha256hq_u32(a, b, c)) CASE(uint32x4_t, vsha256h2q_u32(a, b, c))
CASE(uint32x4_t, vsha256su1q_u32(vsha256su0q_u32(a, b), b, c))
#define CRC(size) CASE(uint64_t, __crc32##size(a, b)) CASE(uint64_t, __crc32c##size(a, b))
CRC(b) CRC(h) CRC(w) CRC(d)

int main(void) { try_all(); }
