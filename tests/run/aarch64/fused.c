// Groups of operations that NEON does in one instruction, and arithmetic on `half`.
// targets: aarch64
// cflags: -march=armv8.6-a+aes+sha3+fp16+fp16fml -flax-vector-conversions=all
// levels: O1
// also: asm
// skip: optimize-ir
#include <arm_neon.h>

#include "../intrinsics.h"

#define HIGH(v) vget_high_s16(v)
#define H(...) CASE(int16x8_t, __VA_ARGS__)
#define W(...) CASE(int32x4_t, __VA_ARGS__)
#define B(...) CASE(uint8x16_t, __VA_ARGS__)
#define X(...) CASE(uint64x2_t, __VA_ARGS__)
// Which NaN comes out depends on the order of the operands.
#define F(type, ...) CASE(type, ({ __auto_type r = (__VA_ARGS__); r == r ? r : 0; }))
#define FV(type, ...) CASE(type, ({ __auto_type r = (__VA_ARGS__); (__typeof(r == r))r & r == r; }))

H(vmulq_laneq_s16(a, b, 7)) H(vmla_lane_s16(HIGH(a), HIGH(b), vget_low_s16(c), 2)) W(vmlsq_laneq_s32(a, b, c, 3))
H(vmull_high_laneq_s16(a, b, 5)) W(vmlal_high_laneq_s32(a, b, c, 2)) H(vmlsl_high_lane_u16(a, b, HIGH(c), 1))
H(vqdmlal_high_s16(a, b, c)) W(vqdmlsl_high_laneq_s32(a, b, c, 1)) H(vqrdmlahq_laneq_s16(a, b, c, 6))
W(vqdmulhq_n_s32(a, b[3])) H(vmull_high_n_u16(a, 300)) W(vdotq_laneq_s32(a, b, c, 3)) W(vsudotq_laneq_s32(a, b, c, 2))
W(vusdotq_laneq_s32(a, b, c, 1)) W(vbfdotq_laneq_f32(a, b, c, 2))
B(vabal_high_u8(a, b, c)) H(vabdl_high_s16(a, b)) B(vabaq_u8(a, b, c)) H(vpadalq_s16(a, b)) B(vsubw_high_u8(a, b))
H(vsubl_high_s16(a, b)) B(vshll_high_n_u8(a, 3)) B(vshll_high_n_u8(a, 8)) H(vrsraq_n_s16(a, b, 16)) X(vsraq_n_u64(a, b, 5))
B(vmull_high_p8(a, b)) X(vmull_high_p64(a, b)) X(vmull_p64(a[0], b[1]))
H(vqmovn_high_s32(HIGH(a), b)) H(vmovn_high_s32(vmovn_s32(a), b)) H(vshrn_high_n_s32(HIGH(a), b, 9))
H(vqrshrun_high_n_s32(vqrshrun_n_s32(a, 3), b, 3)) H(vaddhn_high_s32(vsubhn_s32(a, b), b, c))
H(vqmovn_s16(vrshrq_n_s16(a, 8))) H(vqmovn_u16(vshrq_n_u16(a, 9))) H(vmovn_s16(vrshrq_n_s16(a, 3)))
H(vcombine_s16(HIGH(a), HIGH(b))) H(vcombine_s16(HIGH(a), vdup_n_s16(0))) H(vcombine_s16(vdup_n_s16(7), vget_low_s16(b)))
B(a ^ b ^ c) B(a ^ b & ~c) B(a | ~b) B(a & 15 | b & 240) B(vbslq_u8(a, b, c) + a) B(vbslq_u8(a, b, c) + a + c)
X((a ^ b) >> 7 | (a ^ b) << 57) CASE(uint32x4_t, a >> 8 | a << 24) CASE(uint32x2_t, a >> 16 | a << 16)
CASE(uint32x4_t, a * 0x500 | b >> 24) CASE(uint16x4_t, a >> (b & 15) | a << (-b & 15)) X((a & 0xffffffff) * (b >> 32))
X((a >> 32) * 0xfffffff1) W(a & 0x12ffff) W(a + (int)0xffff5400) H((long)a[5] * (int)(int8_t)b[1])
H(vld1q_lane_s16(pb, a, 5)) X(vld1q_dup_u64(pb)) W(vcopyq_laneq_s32(a, 0, b, 3)) W((int32x4_t){b[2]})
B(vqshlub_n_s8(a[0], 3)) H(vqshlh_n_s16(a[1], 15)) H(vqshrnh_n_s16(a[2], 4)) H(vqdmlalh_s16(a[0], b[1], c[2]))

FV(float32x4_t, vfmsq_laneq_f32(a, b, c, 3)) FV(float64x2_t, vmulq_laneq_f64(a, b, 1)) FV(float32x2_t, vmul_n_f32(a, b[1]) + 1.5f)
FV(float16x8_t, vfmaq_laneq_f16(a, b, c, 7)) FV(float16x4_t, vsqrt_f16(vabs_f16(a - b)) / c) FV(float16x8_t, vrndnq_f16(a) * 3)
FV(float32x4_t, vrndiq_f32(a)) FV(float16x8_t, vcvt_high_f32_f16(a)) FV(float32x4_t, vcvt_high_f16_f32(vcvt_f16_f32(a), b))
FV(float64x2_t, vcvt_high_f32_f64(vcvtx_f32_f64(a), b)) FV(int16x8_t, vcvtq_f16_s16(a)) FV(uint16x4_t, vcvt_f16_u16(a))
FV(float32x4_t, __builtin_elementwise_minimum(a, b)) CASE(float16x8_t, (a < b) ^ (a >= 0) + (b != c))
CASE(float32x4_t, vcvtq_high_bf16_f32(vcvtq_low_bf16_f32(a), b)) CASE(bfloat16x8_t, vcvtq_high_f32_bf16(a))
CASE(float, vcvth_bf16_f32(a)) CASE(bfloat16x8_t, vdupq_laneq_bf16(a, 3)) CASE(float16x4_t, vset_lane_f16(b[3], a, 1))
F(_Float16, a * b - c) F(_Float16, a < b ? c : (_Float16)0.1) F(_Float16, (double)a) F(double, (_Float16)a)
F(long, (_Float16)(a >> 50)) F(unsigned, (_Float16)a) F(_Float16, a > -100 && a < 100 ? (int)a : 1)
F(float, __builtin_fmaf(-a, b, -c)) F(double, __builtin_fma(a, b, -c)) F(float, -(a * b)) F(double, __builtin_fabs(a - b))

// It needs `v8` to `v15`, whose lower halves its caller has in use.
__attribute__((noinline)) static int32x4_t crowded(int32x4_t a, int32x4_t b, int rounds) {
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) \
  f(14) f(15) f(16) f(17) f(18) f(19) f(20) f(21) f(22) f(23) f(24) f(25) f(26) f(27)
#define START(n) int32x4_t sum##n = a >> n;
#define STEP(n) sum##n = vmlaq_laneq_s32(sum##n, a, b, n % 4), a ^= sum##n;
#define END(n) b += sum##n;
  EACH(START)
  while (rounds--) { EACH(STEP) }
  EACH(END)
  return b;
}
W(({ int32x2_t kept = vget_low_s32(a) * vget_high_s32(c); vget_high_s32(crowded(a, b, c[0] & 3)) + kept; }))

FV(float32x4_t, (float32x2_t){__builtin_reduce_maximum(a), __builtin_reduce_min(vget_low_f32(b) + 1)})
F(float16x8_t, __builtin_reduce_max(a + 1))
F(float64x2_t, __builtin_reduce_minimum(__builtin_shufflevector(a, b, 0, 1, 2, 3)))

__attribute__((noinline)) static void add_alpha(const uint8_t *from, uint8_t *to, const uint8_t *end) {
  for (; from != end; from += 24, to += 32) {
    uint8x8x3_t pixels = vld3_u8(from);
    vst4_u8(to, ((uint8x8x4_t){pixels.val[2], pixels.val[1], pixels.val[0], vdup_n_u8(255)}));
  }
}
B(({ struct { uint8_t bytes[96]; } out = {}; add_alpha(data[6], out.bytes, data[6] + 24 * (a[0] & 3)); out; }))

int main(void) { try_all(); }
