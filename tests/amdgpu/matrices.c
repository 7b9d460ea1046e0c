// Work in two dimensions.
// languages: opencl hip
// groups: 2 2 1
// items: 8 8 1

#include "runtime/kernel.h"

KERNEL(tiled_product) {
  SHARED float a[8][8], b[8][8];
  int x = item(0), y = item(1), row = group(1) * 8 + y, column = group(0) * 8 + x, depth = n;
  float sum = 0;
  for (int start = 0; start < depth; start += 8) {
    a[y][x] = start + x < depth ? small(in[row * depth + start + x]) : 0;
    b[y][x] = start + y < depth ? small(in[2048 + (start + y) * 16 + column]) : 0;
    sync();
    for (int k = 0; k < 8; k++) sum = __builtin_fmaf(a[y][k], b[k][x], sum);
    sync();
  }
  ((GLOBAL float *)out)[row * 16 + column] = sum;
}

KERNEL(plain_product) {
  uint row = group(1) * 8 + item(1), column = group(0) * 8 + item(0), sum = 0;
  for (uint k = 0; k < n; k++) sum += in[row * n + k] * in[2048 + k * 16 + column];
  out[row * 16 + column] = sum;
}

KERNEL(transpose) {
  SHARED uint tile[8][9];
  tile[item(1)][item(0)] = in[(group(1) * 8 + item(1)) * 16 + group(0) * 8 + item(0)];
  sync();
  out[(group(0) * 8 + item(1)) * 16 + group(1) * 8 + item(0)] = tile[item(0)][item(1)];
}
