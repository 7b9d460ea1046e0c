// Groups of operations that NEON does in one instruction, its halves and lanes, and its floats.
// targets: armv7 thumbv7
// cflags: -mfpu=neon-vfpv4 -ffp-contract=off -flax-vector-conversions=all
// levels: O1
// also: asm
// skip: optimize-ir
#include <arm_neon.h>

#include "../intrinsics.h"

#define LOW(v) vget_low_s16(v)
#define HIGH(v) vget_high_s16(v)
#define B(...) CASE(uint8x16_t, __VA_ARGS__)
#define H(...) CASE(int16x8_t, __VA_ARGS__)
#define W(...) CASE(int32x4_t, __VA_ARGS__)
#define X(...) CASE(uint64x2_t, __VA_ARGS__)
#define F(...) CASE(float32x4_t, __VA_ARGS__)
#define PICK(...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define STORE(type, name, ...) CASE(type, ({ struct { type all[4]; } out = {}; name((void *)&out, __VA_ARGS__); out; }))

CASE(char, vld2q_u16(pa)) CASE(char, vld4_u8(pa)) CASE(char, vld1_u32_x3(pa)) CASE(char, vld1q_dup_u16(pa))
H(vld1q_lane_s16(pb + 6, a, 5)) F(vld1q_lane_f32(pb, a, 3)) CASE(char, vld1q_u8(pa + 3) + vld1q_u8(pb + 16))
STORE(uint8x8_t, vst1_u8, a) STORE(uint16x4_t, vst3_u16, ((uint16x4x3_t){a, b, c})) STORE(uint8x16_t, vst1q_lane_u8, a, 11)
STORE(uint32x4_t, vst4q_u32, ((uint32x4x4_t){a, b, a, c})) STORE(float32x4_t, vst1q_lane_f32, a, 2)

H(vmulq_lane_s16(a, HIGH(b), 3)) H(vmla_lane_s16(HIGH(a), HIGH(b), LOW(c), 2)) W(vmlsq_lane_s32(a, b, HIGH(c), 1))
H(vmull_lane_u16(HIGH(a), LOW(b), 1)) W(vmlal_lane_s32(a, HIGH(b), HIGH(c), 0)) H(vmlsl_u16(a, LOW(b), HIGH(c)))
H(vqdmlal_s16(a, LOW(b), HIGH(c))) W(vqdmlsl_lane_s32(a, HIGH(b), LOW(c), 1)) W(vqrdmulhq_n_s32(a, b[3]))
B(vabal_u8(a, HIGH(b), LOW(c))) H(vabdl_s16(HIGH(a), LOW(b))) B(vabaq_u8(a, b, c)) H(vpadalq_s16(a, b))
B(vsubw_u8(a, HIGH(b))) H(vaddl_s16(LOW(a), HIGH(b))) B(vshll_n_u8(HIGH(a), 3)) B(vshll_n_u8(LOW(a), 8))
H(vrsraq_n_s16(a, b, 16)) X(vsraq_n_u64(a, b, 5)) X(vsriq_n_u64(a, b, 33)) X(vshr_n_u64(HIGH(a), 7))
H(vcombine_s16(HIGH(a), vqmovn_s32(b))) H(vcombine_s16(vmovn_s32(a), HIGH(b))) H(vcombine_s16(HIGH(a), LOW(a)))
H(vcombine_s16(vaddhn_s32(a, b), vsubhn_s32(b, c))) H(vqmovn_s16(vrshrq_n_s16(a, 8))) H(vqmovn_u16(vshrq_n_u16(a, 3)))
H(vqmovun_s16(vshrq_n_s16(a, 2))) H(vqmovn_u16(vshrq_n_s16(a, 2))) H(vmovn_s16(vrshrq_n_s16(a, 3)))
B(vbslq_u8(a, b, c)) B(a & ~b) B(a | ~b) B(a & c | b & ~c) B(vtstq_u8(a, b)) X(a << 13 | a >> 51) X(a << 32 | a >> 32)
X(a > b) X((int64x2_t)a <= (int64x2_t)b) X(a == b) X((a >> 32) * (b & 0xffffffff)) X(vsetq_lane_u64(b[0], a, 1))
W(a[0] < b[1] ? a : c)

B(vzipq_u8(a, b)) H(vuzpq_s16(a, b)) W(vtrnq_s32(a, a)) B(vzip_u8(HIGH(a), LOW(b))) W(vuzp_s32(LOW(a), HIGH(a)))
B(vextq_u8(a, b, 5)) B(vextq_u8(a, vdupq_n_u8(0), 11)) H(vext_s16(HIGH(a), LOW(b), 3)) W(PICK(3, 2, 1, 0))
W(PICK(0, 5, 6, 3)) W(PICK(2, 7, 1, 4)) H(PICK(9, 0, 3, 14, 7, 7, 12, 2)) H(PICK(1, 5, 2, 6, 0, 0, 7, 3))
B(vtbl3_u8((uint8x8x3_t){HIGH(a), LOW(a), HIGH(b)}, LOW(c))) B(vtbx2_u8(LOW(a), (uint8x8x2_t){LOW(b), HIGH(b)}, HIGH(c)))

// One constant for each form of immediate, and two that have none.
H(a ^ 0x3500) H(a ^ ~0x47) W(a ^ 0x120000) W(a ^ 0x34ffff) W(a ^ ~0x56ff) X(a ^ 0xff00ffff0000ff00) B(a ^ 0x9c)
W(a ^ 0xc0600000) W(a ^ 0x12345678) W(a ^ (int32x4_t){1, 2, 3, 4})

// The integers among the inputs are denormal, which only division does not take as zero.
F(a + b) F(a * b - c) F(a < b) F(a == 0) F(vfmsq_f32(a, b, c)) F(vmlaq_lane_f32(a, b, HIGH(c), 1)) F(a * b[2])
F(vcvtq_u32_f32(vminq_f32(vabsq_f32(a), vdupq_n_f32(9e8)))) F(vcvtq_f32_s32(a)) F((int32x4_t)(a / 3) & a == a)

// More values than registers, of all three sizes, live across a call.
__attribute__((noinline)) static float32x4_t crowd(float32x4_t a, float x, float32x2_t b, double y) {
  volatile int seed = 3;
  float32x4_t v[20];
  double d[12];
#pragma clang loop unroll(full)
  for (int at = 0; at < 20; at++) v[at] = a * (float)(seed + at) + b[at % 2];
#pragma clang loop unroll(full)
  for (int at = 0; at < 12; at++) d[at] = y * seed + at;
  mix(&x, sizeof x);
#pragma clang loop unroll(full)
  for (int at = 0; at < 20; at++) a = a * 0.5f + v[at], a[at % 4] += (float)d[at % 12] + v[19 - at][at % 4];
  return a;
}
W(crowd(vcvtq_f32_s32(a), 1, vcvt_f32_s32(HIGH(b)), c[1]))

int main(void) { try_all(); }
