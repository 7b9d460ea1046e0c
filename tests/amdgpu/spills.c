// More values than registers, across branches that part the lanes.

#include "runtime/kernel.h"

#define EACH(count) _Pragma("unroll") for (int i = 0; i < count; i++)

KERNEL(many_vectors) {
  uint values[80], own = in[global_id()], hash = 0;
  EACH(80) values[i] = in[global_id() + 7 * i];
  for (uint round = 0; round < own % 5; round++)
    if (own >> round & 1) {
      EACH(80) values[i] = mix(values[i], values[(i + 1) % 80]);
    } else {
      EACH(40) values[2 * i] = mix(values[2 * i], round);
    }
  EACH(80) hash = mix(hash, values[i]);
  out[global_id()] = hash;
}

KERNEL(many_scalars) {
  uint values[72], own = in[global_id()];
  EACH(72) values[i] = in[group(0) + 3 * i];
  for (uint round = 0; round < n / 8; round++) {
    EACH(72) values[i] = mix(values[i], values[(i + 1) % 72]);
    if (own & 8) {
      EACH(24) own = mix(own, values[3 * i]);
    }
  }
  EACH(72) own += values[i];
  out[global_id()] = own;
}

KERNEL(large_frame) {
  uint table[1500];
  for (uint i = 0; i < 1500; i += 25) table[i] = in[i + item(0)];
  table[1475] += n;
  out[global_id()] = table[in[global_id()] % 60 * 25] + table[1475];
}
