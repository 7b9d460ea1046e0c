// levels: O1 O2
// Loops whose addresses become pointers, whose counters go, and whose constants stay in registers.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KEPT __attribute__((noinline))
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

struct point { int32_t x, y, z; };
struct record { uint64_t key; uint16_t tag; uint8_t rest[14]; };

static struct point points[40];
static struct record records[40];
static int32_t words[200], more[200];
static int16_t halves[200];
static uint8_t bytes[200];
static double reals[200];

KEPT int32_t fields(const struct point *p, size_t n) {
  int32_t sum = 0;
  ROLLED for (size_t i = 0; i != n; i++) sum += p[i].z * 3 - p[i].x + (p[i + 1].y >> 1);
  return sum;
}

KEPT void backward(int32_t *to, const int16_t *from, size_t n) {
  ROLLED for (size_t i = n; i != 0; i--) to[n - i] = from[i - 1] + from[2 * i];
}

KEPT void strides(int32_t *to, const uint8_t *from, size_t first, size_t last) {
  ROLLED for (size_t i = first; i != last; i += 3) to[i] = from[5 * i] << 8 | from[5 * i + 4];
}

/* A pointer to the end would wrap round to the second element. */
KEPT int32_t until_zero(const struct record *r, const int32_t *w, size_t limit) {
  int32_t sum = 0;
  ROLLED for (size_t i = 0; i != limit; i++) {
    if (w[4 * i] == 0) break;
    sum += r[i].tag;
  }
  return sum;
}

/* The same for an access that most rounds skip. */
KEPT int32_t seldom(const struct point *p, size_t n, size_t first) {
  int32_t sum = 0;
  ROLLED for (size_t i = 0; i != n; i++)
    if (i * i < first) sum += p[i].y;
  return sum;
}

KEPT size_t counter_outlives(const struct record *r, size_t n, uint64_t key) {
  size_t i = 0;
  ROLLED while (i < n && r[i].key != key) i++;
  return i;
}

KEPT void counter_is_stored(struct point *p, size_t n) {
  ROLLED for (size_t i = 0; i != n; i++) p[i].y = (int32_t)i;
}

KEPT void address_is_stored(const struct point **to, const struct point *p, size_t n) {
  ROLLED for (size_t i = 0; i != n; i++) to[i] = &p[i];
}

KEPT double rows(const double *m, size_t width, size_t height) {
  double sum = 0;
  ROLLED for (size_t y = 0; y != height; y++)
    ROLLED for (size_t x = 0; x != width; x++) sum = sum * 0.5 + m[y * width + x] - m[x + 100];
  return sum;
}

KEPT uint32_t many_arrays(size_t n) {
  uint32_t sum = 0;
  ROLLED for (size_t i = 0; i != n; i++) {
    sum += words[3 * i] ^ words[5 * i] ^ more[3 * i] ^ more[2 * i + 100] ^ halves[3 * i] ^ halves[5 * i];
    sum = sum * 33 + bytes[3 * i] + bytes[5 * i] + points[i].z + records[i].tag + (uint32_t)records[i].key;
  }
  return sum;
}

KEPT uint64_t step(uint64_t x) { return x >> 7; }

/* More constants than some targets have registers, on both sides of a call. */
KEPT uint64_t constants(uint64_t x, unsigned n) {
  ROLLED while (n--) {
    x = (x ^ 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9 + 0x94d049bb133111eb;
    x = (x ^ 0x2545f4914f6cdd1d) * 0xd6e8feb86659fd93 + 0xa0761d6478bd642f;
    if (x % 8 == 0) x += step(x ^ 0x9e3779b97f4a7c15);
    x = (x ^ 0xe7037ed1a0b428db) * 0x9e3779b97f4a7c15 + words[x >> 58];
  }
  return x;
}

/* The two pointers overlap, so no access may pass another on its way to a partner. */
KEPT int32_t neighbours(int32_t *a, int32_t *b) {
  int32_t first = a[0];
  b[0] = first + 1;
  int32_t second = a[1];
  a[2] = second * 2;
  int32_t third = b[1];
  a[3] = third - first;
  return first ^ second ^ third;
}

/* The first load overwrites the base, and the pair is out of reach of one instruction. */
KEPT intptr_t far_pair(const intptr_t *p) { return p[90] - p[91]; }

#define COPY(n) memcpy(to, from, n), memmove(to + 1, to, n), memset(to + n + 2, n, n), to += 2 * n + 3
KEPT void odd_sizes(uint8_t *to, const uint8_t *from) {
  COPY(3), COPY(7), COPY(11), COPY(15), COPY(23), COPY(31);
}

static uint32_t digest(const void *data, size_t size) {
  uint32_t hash = 0;
  for (size_t i = 0; i < size; i++) hash = hash * 31 + ((const uint8_t *)data)[i];
  return hash;
}

int main(void) {
  static intptr_t wide[100];
  static uint8_t copies[200];
  const struct point *addresses[9];
  uint32_t state = 1;
  for (int i = 0; i < 200; i++) {
    state = state * 1664525 + 1013904223;
    words[i] = (state >> 12) + 1, more[i] = state >> 9, halves[i] = state >> 13, bytes[i] = state >> 24;
    reals[i] = bytes[i], wide[i / 2] = state >> 4;
    points[i / 5] = (struct point){words[i], more[i], halves[i]};
    records[i / 5] = (struct record){state, state >> 20};
  }
  words[36] = 0;
  for (size_t n = 0; n < 40; n += 13) {
    printf("%d %u %zu\n", fields(points, n), many_arrays(n), counter_outlives(records, n, records[20].key));
    backward(more, halves, n), strides(more + 100, bytes, n % 3, n), counter_is_stored(points, n);
    printf("%x %x %d\n", digest(more, sizeof more), digest(points, sizeof points), seldom(points, 9 * n, n));
    printf("%ld %llx\n", (long)rows(reals, n, 4), (unsigned long long)constants(n, 5 * n));
  }
  printf("%d\n", until_zero(records, words, SIZE_MAX / 8 + 2));
  address_is_stored(addresses, points + 2, 9);
  printf("%td %ld\n", addresses[8] - points, (long)far_pair(wide));
  int32_t result = neighbours(words, words + 1);
  odd_sizes(copies, bytes);
  printf("%d %x %x\n", result, digest(words, sizeof words), digest(copies, sizeof copies));
  return 0;
}
