// Histograms, and every atomic operation, in orders that do not matter.
// languages: opencl hip

#include "runtime/kernel.h"

KERNEL(local_histogram) {
  SHARED uint bins[64];
  bins[item(0)] = 0;
  sync();
  for (uint i = global_id(); i < 20 * n; i += 128)
    ATOMIC(fetch_add, WRKGRP, &bins[in[i] % 64], 1, __ATOMIC_RELAXED);
  sync();
  ATOMIC(fetch_add, DEVICE, &out[item(0)], bins[item(0)], __ATOMIC_RELAXED);
}

KERNEL(global_histogram) {
  for (uint i = global_id(); i < 20 * n; i += 128)
    ATOMIC(fetch_add, SYSTEM, &out[in[i] >> 24], i, __ATOMIC_RELAXED);
}

#define UPDATES(scope, words, space)                                                         \
  ATOMIC(fetch_sub, scope, words + slot, value, __ATOMIC_ACQ_REL);                           \
  ATOMIC(fetch_or, scope, words + 4 + slot, value & value >> 7 & value << 9, __ATOMIC_RELEASE); \
  ATOMIC(fetch_xor, scope, words + 8 + slot, value, __ATOMIC_ACQUIRE);                       \
  ATOMIC(fetch_max, scope, words + 12 + slot, value, __ATOMIC_SEQ_CST);                      \
  ATOMIC(fetch_min, scope, (space int *)words + 16 + slot, (int)value, __ATOMIC_RELAXED);    \
  ATOMIC(fetch_add, scope, (space ulong *)words + 10 + slot, wide, __ATOMIC_RELAXED);        \
  ATOMIC(fetch_max, scope, (space long *)words + 14 + slot, (long)wide, __ATOMIC_RELAXED);   \
  ATOMIC(fetch_add, scope, (space float *)words + 36 + slot, small(value), __ATOMIC_RELAXED); \
  ATOMIC(fetch_add, scope, (space uchar *)words + 160 + value % 16, 3, __ATOMIC_RELAXED);    \
  ATOMIC(fetch_add, scope, (space double *)words + 22 + slot, small(value), __ATOMIC_RELAXED); \
  ATOMIC(exchange_n, scope, words + 52 + slot, slot + n, __ATOMIC_RELAXED);

KERNEL(updates) {
  SHARED __attribute__((aligned(8))) uint shared[64];
  uint value = in[global_id()], slot = value >> 30;
  ulong wide = (ulong)value * in[item(0) + 200];
  shared[item(0)] = 0;
  sync();
  UPDATES(WRKGRP, shared, LOCAL)
  UPDATES(DEVICE, out, GLOBAL)
  sync();
  out[64 + global_id()] = ATOMIC(load_n, WRKGRP, shared + item(0), __ATOMIC_ACQUIRE);
}

KERNEL(exchanges) {
  GLOBAL uint *word = out + in[global_id()] % 4;
  uint old = ATOMIC(load_n, DEVICE, word, __ATOMIC_SEQ_CST), factor = in[global_id()] | 1;
  while (!ATOMIC(compare_exchange_n, DEVICE, word, &old, (old + 1) * factor - 1, 0,
                 __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {
  }
  ATOMIC(store_n, SYSTEM, out + 8 + global_id(), factor, __ATOMIC_RELEASE);
}
