// Loops and intrinsics whose operations the selector merges.
#include <emmintrin.h>
#include <stdint.h>
#include <stdio.h>

enum { COUNT = 200 };
#define KERNEL __attribute__((noinline))

static uint8_t x[3 * COUNT + 1], y[COUNT], grey[COUNT];
static int16_t p[COUNT], q[COUNT];
static uint32_t table[256];

KERNEL int distance(int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += __builtin_abs(x[i + 1] - y[i]);
  return sum;
}

KERNEL uint32_t dot(int count) {
  uint32_t sum = 0;
  for (int i = 0; i < count; i++) sum += p[i] * q[i];
  return sum;
}

KERNEL uint32_t look_up(int count) {
  uint32_t sum = 0;
  for (int i = 0; i < count; i++) sum += table[y[i]];
  return sum;
}

KERNEL void weigh(int count) {
  for (int i = 0; i < count; i++) grey[i] = (77 * x[3 * i] + 150 * x[3 * i + 1] + 29 * x[3 * i + 2]) >> 8;
}

KERNEL __m128i halves_by_each_other(__m128i value) {
  return _mm_mul_epu32(value, _mm_shuffle_epi32(value, _MM_SHUFFLE(0, 3, 0, 1)));
}

typedef uint32_t Four __attribute__((vector_size(16), aligned(1)));
typedef uint32_t Eight __attribute__((vector_size(32), aligned(1)));

KERNEL void pad(Eight *to, Four *from) {
  *to = __builtin_shufflevector(*from, (Four){0}, 0, 1, 2, 3, 4, 5, 6, 7) + *to;
}

int main(void) {
  for (uint32_t i = 0, seed = 1; i < sizeof x; i++) {
    seed = seed * 1664525 + 1013904223;
    x[i] = seed >> 24, y[i % COUNT] = seed >> 16, table[i % 256] = seed;
    p[i % COUNT] = i % 5 ? seed >> 13 : INT16_MIN, q[i % COUNT] = i % 3 ? seed >> 9 : INT16_MIN;
  }
  for (int count = 7; count < COUNT; count += 61) {
    weigh(count);
    pad((Eight *)table, (Four *)(x + count));
    __m128i product = halves_by_each_other(_mm_loadu_si128((__m128i *)(x + count)));
    printf("%d %u %u %llx %llx\n", distance(count), dot(count), look_up(count), product[0], product[1]);
    for (int i = 0; i < count; i += 5) printf("%02x", grey[i]);
    printf(" %x %x\n", table[3], table[4]);
  }
}
