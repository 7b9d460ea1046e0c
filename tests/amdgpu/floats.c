// Operations on floats of each size, on any bits.

#include "runtime/kernel.h"

INLINE ulong noise(GLOBAL const uint *in, uint at) { return (ulong)in[at] << 32 | in[at + 1]; }

KERNEL(singles) {
  for (uint i = global_id(); i < 512; i += 128) {
    // Some are subnormal, and some are zero.
    float a = as_single(in[i] >> (i % 16 ? 0 : 9)), b = i % 31 ? as_single(in[i + 600]) : 0;
    float c = small(in[i]);
    uint hash = mix(mix(single_bits(a / b), single_bits(a + b)), single_bits(-a * b));
    hash = mix(mix(hash, single_bits(__builtin_sqrtf(a))), single_bits(c / 3 - __builtin_fabsf(a)));
    hash = mix(mix(hash, single_bits(__builtin_floorf(c))), single_bits(__builtin_roundf(c)));
    hash = mix(mix(hash, single_bits(__builtin_rintf(c))), single_bits(__builtin_copysignf(c, a)));
    hash = mix(hash, single_bits(__builtin_fminf(c, 1.5f) + __builtin_fmaxf(c, -3)));
    hash = mix(hash, (a < b) + 2 * !(a >= b) + 4 * (a != b) + 8 * __builtin_islessgreater(a, b));
    hash = mix(hash, single_bits(__builtin_ldexpf(c, in[i] % 300 - 150)) + __builtin_isinf(a * b));
    out[i] = mix(hash, single_bits(__builtin_fmaf(a, c, -b)));
  }
}

KERNEL(doubles) {
  for (uint i = global_id(); i < 256; i += 128) {
    double a = as_wide(noise(in, i)), b = as_wide(noise(in, i + 600)), c = small(in[i]) * 1e9;
    uint hash = mix_wide(mix_wide(0, double_bits(c / (in[i + 1] + 0.5))), double_bits(a - b));
    hash = mix_wide(mix_wide(hash, double_bits(__builtin_sqrt(a))), double_bits(a * b));
    hash = mix_wide(mix_wide(hash, double_bits(__builtin_ceil(c / 7))), double_bits(-__builtin_fabs(a)));
    hash = mix_wide(mix(hash, single_bits(a)), double_bits(__builtin_fma(c, 3, -0.1)));
    out[i] = mix_wide(mix(hash, (a > b) + 2 * (c <= 2.5)), double_bits(a / (c + 0.25)));
  }
}

KERNEL(halves) {
  uint i = global_id();
  half a = small(in[i]), b = small(in[i + 200]) * 100, c = as_single(in[i + 400] & 0xc7ffffff);
  half sum = a + b, product = a * b, quotient = c / b, fused = __builtin_fmaf16(a, b, c);
  uint hash = mix(mix(single_bits(sum), single_bits(product)), single_bits(quotient));
  hash = mix(mix(hash, single_bits(fused)), single_bits((half)(c - (half)1.5f)));
  out[i] = mix(mix(hash, (int)b), single_bits((half)(in[i] % 70000)) + (a < c));
}

KERNEL(conversions) {
  uint i = global_id();
  ulong wide = noise(in, i) >> i % 64;
  double value = (double)(long)noise(in, i + 200) / (1ul << (i % 62 + 1));
  uint hash = mix(mix(single_bits(wide), single_bits((long)-wide)), single_bits(in[i]));
  hash = mix_wide(mix_wide(hash, double_bits(wide)), double_bits((long)-wide));
  hash = mix_wide(mix_wide(hash, (long)value), (ulong)__builtin_fabs(3 * value));
  hash = mix_wide(mix_wide(hash, (long)(float)value), (ulong)(float)(wide >> 1));
  out[i] = mix(mix(hash, (int)(small(in[i]) * 1e8f)), (uint)(in[i] * 0.75));
}
