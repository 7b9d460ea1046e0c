#include <stdbool.h>
#include <string.h>

bool exchange(size_t size, void *cell, void *expected, void *new) __asm__("__atomic_compare_exchange");

bool exchange(size_t size, void *cell, void *expected, void *new) {
  static bool loses;
  loses = !loses;
  bool done = !loses && !memcmp(cell, expected, size);
  if (done) memcpy(cell, new, size);
  else memcpy(expected, cell, size);
  return done;
}
