// Operations across lanes. The host says what each must give.

#include "runtime/kernel.h"

#ifdef HOST
#define EITHER(device, host) (host)
#else
#define EITHER(device, host) (device)
#endif

KERNEL(reads_and_writes) {
  uint i = global_id(), lane = i % 32, value = in[i];
  uint first = EITHER(__builtin_amdgcn_readfirstlane(value), in[i - lane]);
  uint chosen = EITHER(__builtin_amdgcn_readlane(value, n % 32), in[i - lane + n % 32]);
  uint own = EITHER(__builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)), lane);
  uint sent = EITHER(__builtin_amdgcn_ds_permute((lane + 3) * 4, value), in[i - lane + (lane - 3) % 32]);
  uint swapped = EITHER(__builtin_amdgcn_ds_swizzle(value, 0x041f), in[i ^ 1]);
  out[i] = mix(mix(mix(first, chosen), mix(own, sent)), swapped);
}

KERNEL(rows) {
  uint i = global_id(), value = in[i];
  uint shifted = EITHER(__builtin_amdgcn_update_dpp(n, value, 0x112, 15, 15, 0), i % 16 < 2 ? n : in[i - 2]);
  uint masked = EITHER(__builtin_amdgcn_update_dpp(7u, value, 0x1b, 1, 5, 1), i & 20 ? 7 : in[i ^ 3]);
  uint crossed = EITHER(__builtin_amdgcn_permlanex16(0, value, 0x76543210, 0xfedcba98, 0, 0), in[i ^ 16]);
  out[i] = mix(mix(shifted, masked), crossed);
}

// The active lanes of `i`'s wave, among which `i` is.
INLINE uint alike(GLOBAL const uint *in, uint i, uint modulus) {
  uint mask = 0;
  for (uint lane = 0; lane < 32; lane++)
    mask |= (uint)(in[i / 32 * 32 + lane] % modulus == in[i] % modulus) << lane;
  return mask;
}

// Just the lanes that took a branch vote in it, and all meet again after it.
KERNEL(votes) {
  uint i = global_id(), value = in[i];
  if (value % 2 == 0) out[i] = EITHER(ballot(1), alike(in, i, 2));
  out[i + 128] = EITHER(ballot(1), ~0u);
  for (uint round = 0; round < n / 7; round++)
    if (value % 5 == round) {
      out[i + 256] = EITHER(ballot(n > 3), alike(in, i, 5));
      out[i + 384] = EITHER(__builtin_amdgcn_readfirstlane(i), i / 32 * 32 + __builtin_ctz(alike(in, i, 5)));
    }
}
