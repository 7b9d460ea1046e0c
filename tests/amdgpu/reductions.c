// Sums over a group.
// languages: opencl hip
// items: 128 1 1

#include "runtime/kernel.h"

KERNEL(tree_sum) {
  SHARED uint partial[128];
  uint i = item(0);
  partial[i] = in[global_id()] + in[global_id() + 1024];
  sync();
  for (uint step = items(0) / 2; step > 0; step /= 2) {
    if (i < step) partial[i] += partial[i + step];
    sync();
  }
  if (i == 0) out[group(0)] = partial[0];
}

KERNEL(shuffled_maximum) {
  SHARED int best[4];
  int value = in[global_id()];
  for (int step = 16; step > 0; step /= 2) {
    int other = shuffle_from(value, item(0) ^ step);
    value = other > value ? other : value;
  }
  if (item(0) % 32 == 0) best[item(0) / 32] = value;
  sync();
  for (int wave = 0; wave < 4; wave++) value = best[wave] > value ? best[wave] : value;
  out[global_id()] = value;
}

KERNEL(dot_product) {
  SHARED double partial[128];
  double sum = 0;
  for (uint i = global_id(); i < 50 * n; i += 256) sum += (double)small(in[i]) * small(in[i + 2048]);
  partial[item(0)] = sum;
  for (uint step = 64; step > 0; step /= 2) {
    sync();
    if (item(0) < step) partial[item(0)] += partial[item(0) + step];
  }
  if (item(0) == 0) ((GLOBAL double *)out)[group(0)] = partial[0];
}
