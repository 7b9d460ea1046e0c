// Calls by LLVM's convention. Each compiler also builds one half, and the other the rest.
// split: yes

#include "runtime/kernel.h"

typedef struct {
  uint words[40];
} Large;
typedef short short_3 __attribute__((ext_vector_type(3)));
typedef uchar uchar_4 __attribute__((ext_vector_type(4)));

#define EIGHT(type, x) type x##0, type x##1, type x##2, type x##3, type x##4, type x##5, type x##6, type x##7

EXPORTED ulong many(char first, EIGHT(ulong, a), EIGHT(double, b), short last, half tail);
EXPORTED short_3 packed(short_3 a, uchar_4 b, uint *own);
EXPORTED Large reversed(Large large);
EXPORTED uint called_back(uint value);
EXPORTED uint busy(GLOBAL const uint *in, uint count);

#if PART != 1
ulong many(char first, EIGHT(ulong, a), EIGHT(double, b), short last, half tail) {
  return first + a0 + 3 * a3 + 5 * a7 + (ulong)(b0 + b6 * b7) + last + (int)tail + global_id();
}

short_3 packed(short_3 a, uchar_4 b, uint *own) {
  *own += b.w;
  return (short_3){a.z + b.x, a.x - b.y, a.y};
}

Large reversed(Large large) {
  __attribute__((aligned(64))) volatile uint aligned[40];
  for (int i = 0; i < 40; i++) aligned[i] = large.words[i] + (ulong)aligned % 64;
  for (int i = 0; i < 40; i++) large.words[i] = aligned[39 - i];
  return large;
}

// It needs many registers of both kinds to outlive its calls.
uint busy(GLOBAL const uint *in, uint count) {
  uint values[24], hash = 0;
#pragma unroll
  for (int i = 0; i < 24; i++) values[i] = in[item(0) + 3 * i];
  for (uint i = 0; i < count; i++)
    if (hash % 3 != 1) hash += called_back(i + group(0));
#pragma unroll
  for (int i = 0; i < 24; i++) hash = mix(hash, values[i]);
  return hash;
}
#endif

#if PART != 2
uint called_back(uint value) { return mix(value, item(0)); }

KERNEL(linked) {
  uint value = in[global_id()], hash = 0;
  ulong w = (ulong)value << 20;
  double d = value % 1000;
  Large large;
  for (int i = 0; i < 40; i++) large.words[i] = value + i;
  if (value & 1) large = reversed(large);
  short_3 shorts = packed((short_3){value, n, -5}, (uchar_4){value, 2, 3, value >> 9}, &hash);
  if (value & 2) hash += busy(in, value % 5);
  hash = mix_wide(hash, many(value, w, 1, 2, w + n, 4, 5, 6, ~w, d, 1, 2, 3, 4, 5, d, 7, value >> 3, 9));
  out[global_id()] = mix(mix(hash, large.words[value % 40]), shorts.x + 3 * shorts.y + 5 * shorts.z);
}
#endif
