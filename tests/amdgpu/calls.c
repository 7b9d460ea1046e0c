// Calls between device functions.
// languages: opencl hip

#include "runtime/kernel.h"

typedef struct {
  uint words[20];
  uchar last;
} Large;

// OpenCL has no recursion.
CALLED uint fibonacci(uint n) {
#ifdef __OPENCL_C_VERSION__
  return n < 2 ? n : (uint[]){1, 2, 3, 5, 8}[n - 2];
#else
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
#endif
}

CALLED uint own_place(void) { return global_id() * 100 + item(1) + group(2); }
CALLED void bump(uint *counter, uint by) { *counter = mix(*counter, by); }

CALLED double blend(float a, double b, char c, ulong d, half e) {
  return a * b + c + (double)(d >> 40) + (float)e;
}

CALLED Large rotate(Large large, uint by) {
  Large result;
  for (uint i = 0; i < 20; i++) result.words[(i + by) % 20] = large.words[i] + large.last;
  result.last = by;
  return result;
}

KERNEL(recursion) {
  uint value = in[global_id()];
  out[global_id()] = value % 4 ? fibonacci(value % 7) + n : own_place();
}

KERNEL(arguments) {
  uint value = in[global_id()], hash = 0;
  Large large;
  for (int i = 0; i < 20; i++) large.words[i] = in[global_id() + i];
  large.last = value >> 8;
  for (uint round = 0; round < value % 3; round++) large = rotate(large, value % 20);
  for (int i = 0; i < 20; i++) hash = mix(hash, large.words[i]);
  out[global_id()] = mix_wide(hash, double_bits(blend(small(value), n, value, (ulong)value << 30, 3)));
}

// One function reaches each kind of memory.
KERNEL(flat_pointers) {
  SHARED uint shared[64];
  uint own = n, value = in[global_id()];
  shared[item(0)] = 5;
  uint *places[3] = {&own, &shared[item(0)], &out[128 + global_id()]};
  for (uint round = 0; round < 4; round++) bump(places[(value >> round) % 3], value);
  out[global_id()] = mix(own, shared[item(0)]);
}

#ifndef __OPENCL_C_VERSION__
CALLED uint doubled(uint value) { return 2 * value + item(0); }
CALLED uint squared(uint value) { return value * value; }
#endif

KERNEL(pointers_to_functions) {
  uint value = in[global_id()];
#ifdef __OPENCL_C_VERSION__
  uint first = value % 3 == 0 ? 2 * n + item(0) : value % 3 == 1 ? n * n : 24157817;
  out[global_id()] = first + value * value;
#else
  uint (*functions[3])(uint) = {doubled, squared, fibonacci};
  uint first = value % 3 == 2 ? functions[2](9) + 24157783 : functions[value % 3](n);
  out[global_id()] = first + functions[n % 3](value);
#endif
}
