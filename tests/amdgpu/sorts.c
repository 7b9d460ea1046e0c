// Sorting and searching.

#include "runtime/kernel.h"

KERNEL(bitonic_sort) {
  SHARED uint keys[64];
  uint i = item(0);
  keys[i] = in[global_id()];
  for (uint size = 2; size <= items(0); size *= 2)
    for (uint step = size / 2; step > 0; step /= 2) {
      sync();
      uint other = i ^ step;
      if (other > i && (keys[i] > keys[other]) == ((i & size) == 0)) {
        uint old = keys[i];
        keys[i] = keys[other];
        keys[other] = old;
      }
    }
  sync();
  out[global_id()] = keys[i];
}

KERNEL(insertion_sort) {
  int keys[12], count = 4 + in[global_id()] % 9;
  for (int i = 0; i < count; i++) {
    int key = in[global_id() * 12 + i], place = i;
    for (; place > 0 && keys[place - 1] > key; place--) keys[place] = keys[place - 1];
    keys[place] = key;
  }
  for (int i = 0; i < count; i++) out[global_id() * 12 + i] = keys[i];
}

KERNEL(binary_search) {
  uint wanted = in[global_id()] % 4000, low = 0, high = 1000;
  while (low < high) {
    uint middle = (low + high) / 2, key = 4 * middle + in[middle] % 4;
    if (key == wanted) {
      out[global_id()] = middle + 10000;
      return;
    }
    if (key < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  out[global_id()] = low;
}
