// The intrinsics of NEON that zstd uses.
// targets: armv7
// cflags: -mfpu=neon
// levels: O1
#include <arm_neon.h>

#include "../intrinsics.h"

CASE(char, vld1q_u8(pa)) CASE(char, vld2q_u16(pa)) CASE(char, vld4_u8(pa)) CASE(char, vld1_u32_x3(pa))
#define STORE(type, name, ...) CASE(type, ({ struct { type all[4]; } out = {}; name((void *)&out, (__VA_ARGS__)); out; }))
STORE(uint8x8_t, vst1_u8, a) STORE(uint16x4_t, vst3_u16, (uint16x4x3_t){a, b, c})
STORE(uint32x4_t, vst1q_u32_x2, (uint32x4x2_t){a, b})
CASE(uint8x8_t, vsli_n_u8(a, b, 4)) CASE(uint8x16_t, vsriq_n_u8(a, b, 1)) CASE(uint16x4_t, vsri_n_u16(a, b, 16))
CASE(uint64x2_t, vsriq_n_u64(a, b, 33)) CASE(uint8x16_t, vshrn_n_u16(vreinterpretq_u16_u8(vceqq_u8(a, b)), 4))

int main(void) { try_all(); }
