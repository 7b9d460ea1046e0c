// Prefix sums, and what is built on them.

#include "runtime/kernel.h"

KERNEL(doubling_scan) {
  SHARED uint sums[2][64];
  uint i = item(0), side = 0;
  sums[0][i] = in[global_id()];
  for (uint step = 1; step < items(0); step *= 2, side ^= 1) {
    sync();
    sums[side ^ 1][i] = i >= step ? sums[side][i] + sums[side][i - step] : sums[side][i];
  }
  out[global_id()] = sums[side][i];
}

KERNEL(sweeping_scan) {
  SHARED uint tree[128];
  uint i = item(0), stride = 1;
  tree[2 * i] = in[2 * global_id()];
  tree[2 * i + 1] = in[2 * global_id() + 1];
  for (uint count = items(0); count > 0; count /= 2, stride *= 2) {
    sync();
    if (i < count) tree[stride * (2 * i + 2) - 1] += tree[stride * (2 * i + 1) - 1];
  }
  if (i == 0) tree[127] = 0;
  for (uint count = 1; count <= items(0); count *= 2) {
    stride /= 2;
    sync();
    if (i < count) {
      uint left = stride * (2 * i + 1) - 1, right = left + stride, old = tree[left];
      tree[left] = tree[right];
      tree[right] += old;
    }
  }
  sync();
  out[2 * global_id()] = tree[2 * i];
  out[2 * global_id() + 1] = tree[2 * i + 1];
}

KERNEL(compaction) {
  uint value = in[global_id()], lane = item(0) % 32;
  int is_kept = value % 3 == 0 && value > 1000;
  uint before = __builtin_popcount(ballot(is_kept) & ((1u << lane) - 1));
  if (is_kept) out[global_id() - lane + before] = value;
}
