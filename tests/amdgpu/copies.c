// Copies of memory between the spaces.
// languages: opencl hip

#include "runtime/kernel.h"

typedef struct {
  uint words[5];
} Record;

KERNEL(records) {
  SHARED Record shared[64];
  Record own = ((GLOBAL const Record *)in)[global_id()];
  own.words[in[item(0)] % 5] = n;
  shared[item(0)] = own;
  sync();
  ((GLOBAL Record *)out)[global_id()] = shared[63 - item(0)];
}

KERNEL(any_length) {
  uchar own[64];
  uint value = in[global_id()];
  __builtin_memset(own, value, 40);
  __builtin_memset(own + 40, 0, 24);
  __builtin_memcpy(own + value % 4, in + item(0), value % 37);
  __builtin_memmove(own + value % 7, own + value % 11, value % 43);
  __builtin_memcpy(out + 16 * global_id(), own, 64);
}
