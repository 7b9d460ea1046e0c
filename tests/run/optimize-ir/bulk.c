// Loops that become one call, and reductions that are written out.
#include <stdint.h>
#include <stdio.h>

#define KEPT __attribute__((noinline))

KEPT void fill_bytes(uint8_t *to, uint8_t byte, long n) { for (long i = 0; i < n; i++) to[i] = byte; }
KEPT void fill_ones(int32_t *to, int n) { for (int i = 0; i < n; i++) to[i] = -1; }
KEPT void fill_other(int32_t *to, int n) { for (int i = 0; i < n; i++) to[i] = 0x01010100; }
KEPT void copy(int32_t *to, const int32_t *from, long n) { while (n--) *to++ = *from++; }

KEPT int holds(const int32_t *p, int32_t wanted) {
  _Bool found = 0;
  for (int i = 0; i < 16; i++) found |= p[i] == wanted;
  return found;
}

KEPT uint32_t mixed(uint32_t start, const uint32_t *a, const uint32_t *b) {
  for (int i = 0; i < 16; i++) start += a[i] ^ b[i];
  return start;
}

/* The store changes what a later load would read. */
KEPT uint32_t stored_between(uint32_t *a, uint32_t *b) {
  uint32_t sum = a[0] + a[1] + a[2] + a[3] + a[4] + a[5] + a[6] + a[7];
  *b = 1000;
  return sum + a[8] + a[9] + a[10] + a[11] + a[12] + a[13] + a[14] + a[15];
}

static uint32_t words[100];

static void show(void) {
  uint32_t hash = 0;
  for (int i = 0; i < 100; i++) hash = hash * 31 + words[i], words[i] = i * i + 1;
  printf("%x ", hash);
}

int main(void) {
  int32_t *w = (int32_t *)words;
  for (int n = 0; n < 50; n += 1 + n / 4) {
    fill_bytes((uint8_t *)words + 3, n + 200, n), fill_ones(w + 20, n), show();
    fill_other(w, n), show();
    for (int gap = -9; gap <= 9; gap += 2) copy(w + 20 + gap, w + 20, n), show();
    copy(w + n, w, n), copy(w + n, w + 1, n), show();
    printf("%d %u %u\n", holds(w + 9, n * n + 1), mixed(n, words + n, words), stored_between(words, words + n));
  }
  return 0;
}
