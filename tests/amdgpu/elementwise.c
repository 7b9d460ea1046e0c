// Kernels in which each item works alone.
// languages: opencl hip
// items: 80 1 1

#include "runtime/kernel.h"

typedef float float_4 __attribute__((ext_vector_type(4)));
typedef uint uint_4 __attribute__((ext_vector_type(4)));

KERNEL(saxpy) {
  int i = global_id();
  if (i < 4 * (int)n) ((GLOBAL float *)out)[i] = 2.5f * small(in[i]) + small(in[i + 512]);
}

KERNEL(grid_stride) {
  for (uint i = global_id(); i < 27 * n; i += groups(0) * items(0)) out[i] = in[i] * n + in[n];
}

KERNEL(wide_vectors) {
  uint i = global_id();
  uint_4 words = ((GLOBAL const uint_4 *)in)[i];
  float_4 values = __builtin_convertvector(words & 255, float_4);
  ((GLOBAL float_4 *)out)[i] = values * values.wzyx + (float)n;
}

KERNEL(stencil) {
  int i = global_id();
  uint sum = 0;
  for (int offset = -3; offset <= 3; offset++)
    if (i + offset >= 0 && i + offset < 150) sum += (in[i + offset] >> 8) * (4 + offset);
  out[i] = sum;
}

KERNEL(bytes_and_halves) {
  uint i = global_id();
  GLOBAL const signed char *bytes = (GLOBAL const signed char *)in;
  GLOBAL const ushort *halves = (GLOBAL const ushort *)in;
  ((GLOBAL uchar *)out)[i] = bytes[i] / 3 + bytes[n];
  ((GLOBAL short *)out)[i + 256] = halves[i] ^ (short)halves[i + 1] >> 3;
  ((GLOBAL long *)out)[i + 256] = (long)bytes[3 * i] * (int)in[i];
}

CONSTANT uint primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

KERNEL(tables) {
  uint i = global_id();
  out[i] = primes[in[i] % 8] * primes[n % 8] + in[in[i] % WORDS];
}
