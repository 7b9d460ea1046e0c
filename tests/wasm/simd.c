// The functions of wasm_simd128.h that are intrinsics, and some that are plain IR.
// cflags: -msimd128
#include <wasm_simd128.h>
int printf(const char *, ...);

volatile v128_t values[] = {
    {0x7f80ff01, 0x80007fff, 0x00000000, 0xffffffff},
    {0x3fc00000, 0xc0200000, 0x4f800000, 0x40490fdb},
    {0x0c081104, 0x40091e02, 0x030f0a1f, 0xc1e00000},
};

__attribute__((noinline)) void show(const char *name, v128_t v) {
    printf("%s %x %x %x %x\n", name, v[0], v[1], v[2], v[3]);
}

#define UNARY(name) show(#name, wasm_##name(a));
#define BINARY(name) show(#name, wasm_##name(a, b));
#define TEST(name) show(#name, wasm_i32x4_splat(wasm_##name(a)));
#define INTEGERS(each, name) each(i8x16_##name) each(i16x8_##name) each(i32x4_##name) each(i64x2_##name)
#define FLOATS(each, name) each(f32x4_##name) each(f64x2_##name)
#define SIGNS(each, name) each(i##name) each(u##name)

__attribute__((noinline)) void integers(v128_t a, v128_t b) {
    INTEGERS(TEST, all_true) INTEGERS(TEST, bitmask) TEST(v128_any_true)
    INTEGERS(UNARY, abs) INTEGERS(BINARY, lt) UNARY(i8x16_popcnt)
    BINARY(i8x16_swizzle) BINARY(u8x16_avgr) BINARY(u16x8_avgr) BINARY(i16x8_q15mulr_sat) BINARY(i32x4_dot_i16x8)
    SIGNS(BINARY, 8x16_narrow_i16x8) SIGNS(BINARY, 16x8_narrow_i32x4) SIGNS(BINARY, 8x16_sub_sat)
    UNARY(i16x8_extadd_pairwise_i8x16) UNARY(u32x4_extadd_pairwise_u16x8) BINARY(u64x2_extmul_high_u32x4)
    show("bitselect", wasm_v128_bitselect(a, b, ~a ^ b << 1));
    show("shuffle", wasm_i16x8_shuffle(a, b, 9, 0, 3, 15, 7, 7, 12, 1));
}

__attribute__((noinline)) void floats(v128_t a, v128_t b) {
    FLOATS(BINARY, min) FLOATS(BINARY, max) FLOATS(BINARY, pmin) FLOATS(BINARY, pmax)
    FLOATS(UNARY, nearest) FLOATS(UNARY, ceil) UNARY(f32x4_demote_f64x2_zero) UNARY(f64x2_promote_low_f32x4)
    SIGNS(UNARY, 32x4_trunc_sat_f32x4) SIGNS(UNARY, 32x4_trunc_sat_f64x2_zero) UNARY(f64x2_convert_low_u32x4)
}

int main(void) {
    for (int at = 0; at < 9; at++) integers(values[at / 3], values[at % 3]);
    for (int at = 0; at < 4; at++) floats(values[1 + at / 2], values[1 + at % 2]);
}
