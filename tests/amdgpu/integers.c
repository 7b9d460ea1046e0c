// Operations on integers, in lanes and for the whole wave.

#include "runtime/kernel.h"

// Noise of any size.
INLINE ulong wide(GLOBAL const uint *in, uint at) {
  return ((ulong)in[at] << 32 | in[at + 1]) >> in[at + 2] % 64;
}

INLINE uint on_words(uint a, uint b) {
  uint hash = mix(mix(a / (b | 1), a % (b | 1)), (int)a / (int)(b >> 1 | 1));
  hash = mix(mix(hash, (int)a % -(int)(b >> 1 | 3)), a / 7 + (int)a / -10);
  hash = mix(hash, __builtin_clzg(a, 32) + 64 * __builtin_ctzg(b, 32) + 4096 * __builtin_popcount(a));
  hash = mix(mix(hash, __builtin_bswap32(a)), __builtin_bitreverse32(b));
  hash = mix(mix(hash, __builtin_rotateleft32(a, b)), (int)a >> b % 32);
  hash = mix(mix(hash, (ulong)a * b >> 32), (long)(int)a * (int)b >> 32);
  hash = mix(mix(hash, __builtin_elementwise_add_sat(a, b)), (int)a < (int)b ? a : b);
  return mix(mix(hash, (signed char)a * (short)b), (a >> 5 & 0x3ff) * (b & 0xfff) + (a > b));
}

INLINE uint on_wide(ulong a, ulong b) {
  uint hash = mix_wide(mix_wide(0, a / (b | 1)), a % (b | 1));
  hash = mix_wide(mix_wide(hash, (long)-a / (long)(b >> 1 | 1)), (long)-a % (long)(b >> 1 | 1));
  hash = mix_wide(mix_wide(mix_wide(hash, a * b), a - b), (a ^ b << 7) & ~0xff00000000ul);
  hash = mix_wide(mix_wide(hash, a << b % 64), (long)~a >> b % 64);
  hash = mix_wide(mix_wide(hash, (long)-a >> 40), a < b ? a : b + 0x123456789);
  hash = mix(hash, __builtin_clzg(a, 64) + 128 * __builtin_ctzg(b, 64) + 16384 * __builtin_popcountl(a));
  return mix(mix_wide(hash, __builtin_bswap64(a)), (a == b) + 2 * ((long)-a < (long)b));
}

KERNEL(words) {
  uint i = global_id();
  out[i] = on_words(wide(in, 3 * i), wide(in, 3 * i + 1000));
  out[i + 128] = on_words(in[group(0)], n);
}

KERNEL(wide_words) {
  uint i = global_id();
  for (uint round = 0; round < 4; round++)
    out[4 * i + round] = on_wide(wide(in, 5 * i + round), wide(in, 7 * i + round + 1000));
  out[i + 512] = on_wide(wide(in, group(0)), wide(in, n));
}
