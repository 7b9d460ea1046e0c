// The groups of operations that vector units have instructions for, and some that only look like them.
#include <stdint.h>

#include "intrinsics.h"

#define VECTOR(lane, count) lane __attribute__((ext_vector_type(count)))
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define SUM __builtin_reduce_add

// `x` and `y` are the operands as `Wide`, and `N` truncates one of those.
#define WIDENED(narrow, wide, count, ...)                            \
  CASE(VECTOR(narrow, count), ({                                     \
         typedef VECTOR(wide, count) Wide;                           \
         Wide x = __builtin_convertvector(a, Wide), y = __builtin_convertvector(b, Wide); \
         __VA_ARGS__;                                                \
       }))
#define N(value) __builtin_convertvector(value, __typeof(a))
#define ARITHMETIC(...)                                                                         \
  WIDENED(__VA_ARGS__, x + y) WIDENED(__VA_ARGS__, x - y) WIDENED(__VA_ARGS__, x * y + x * 100) \
  WIDENED(__VA_ARGS__, x * -3 + x * y[1]) WIDENED(__VA_ARGS__, __builtin_elementwise_abs(x - y)) \
  WIDENED(__VA_ARGS__, N((x + y) >> 1)) WIDENED(__VA_ARGS__, N((x + y + 1) >> 1))               \
  WIDENED(__VA_ARGS__, N(x * y >> 8 * sizeof a[0])) WIDENED(__VA_ARGS__, N((x * y + 16 + x) >> 5)) \
  WIDENED(__VA_ARGS__, SUM(x)) WIDENED(__VA_ARGS__, SUM(x * y))                                 \
  WIDENED(__VA_ARGS__, SUM(__builtin_elementwise_abs(x - y))) WIDENED(__VA_ARGS__, MAX(a, b) - MIN(a, b))
ARITHMETIC(uint8_t, int16_t, 8) ARITHMETIC(uint8_t, int32_t, 32) ARITHMETIC(int8_t, int32_t, 16)
ARITHMETIC(int16_t, int32_t, 16) ARITHMETIC(uint16_t, int64_t, 4) ARITHMETIC(int32_t, int64_t, 2)

#define CLAMP(wide, narrow, count, least, most) \
  CASE(VECTOR(wide, count), __builtin_convertvector(MIN(MAX(a >> 2, (__typeof(a))least), (__typeof(a))most), VECTOR(narrow, count)))
CLAMP(int16_t, int8_t, 16, -128, 127) CLAMP(int16_t, uint8_t, 8, 0, 255) CLAMP(uint16_t, uint8_t, 4, 0, 255)
CLAMP(int32_t, uint8_t, 8, 0, 255) CLAMP(int32_t, int16_t, 4, -32768, 32767) CLAMP(uint64_t, uint16_t, 4, 0, 65535)
CLAMP(int32_t, int8_t, 8, -127, 127) CLAMP(int16_t, uint8_t, 16, -128, 255)

#define WIDE(lane, value) __builtin_convertvector(value, VECTOR(lane, 8))
CASE(VECTOR(uint8_t, 16), WIDE(uint16_t, a.even) + WIDE(uint16_t, a.odd))
CASE(VECTOR(int16_t, 16), WIDE(int, a.even) * WIDE(int, b.even) + WIDE(int, a.odd) * WIDE(int, b.odd))
CASE(VECTOR(int16_t, 16), WIDE(int, a.even) * WIDE(int, b.odd) + WIDE(int, a.odd) * WIDE(int, b.even))

// The vectoriser makes accumulators and interleaved accesses of these.
volatile int count = 70;
#define LOOP(first, second, total, ...)                       \
  CASE(char, ({                                               \
         const first *p = (void *)data[a & 1];                \
         const second *q = (void *)data[3];                   \
         struct { total sum; first out[4 * 70]; } r;          \
         memset(&r, 0, sizeof r);                             \
         first *out = r.out;                                  \
         total sum = 0;                                       \
         for (int i = 0, n = count; i < n; i++) __VA_ARGS__;  \
         r.sum = sum;                                         \
         r;                                                   \
       }))
LOOP(uint8_t, uint8_t, int, sum += __builtin_abs(p[i] - q[i])) LOOP(int8_t, int8_t, int, sum += p[i] * q[i])
LOOP(int8_t, uint8_t, int, sum += p[i] * q[i]) LOOP(int16_t, int16_t, unsigned, sum += p[i] * q[i])
LOOP(uint8_t, uint8_t, uint64_t, sum += p[i]) LOOP(int8_t, int8_t, int, sum -= p[i] < q[i])
LOOP(uint16_t, uint16_t, int, sum += p[i] == 0 || q[i] > 999) LOOP(int16_t, int8_t, int64_t, sum += p[i] * q[i])
LOOP(uint8_t, uint8_t, int, out[i] = p[3 * i] + 2 * p[3 * i + 1] ^ p[3 * i + 2])
LOOP(uint16_t, uint16_t, int, out[i] = p[2 * i] - p[2 * i + 1])
LOOP(uint8_t, uint8_t, int, out[4 * i] = p[i], out[4 * i + 1] = q[i], out[4 * i + 2] = 7, out[4 * i + 3] = ~p[i])
LOOP(uint32_t, uint16_t, int, out[3 * i] = p[i], out[3 * i + 1] = q[i], out[3 * i + 2] = p[i] + q[i])

int main(void) { try_all(); }
