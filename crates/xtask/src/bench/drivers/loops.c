/* Loops that clang vectorises. */
#include <stdint.h>

enum { LENGTH = 3000, ROUNDS = 40000 };
uint8_t left[LENGTH], right[LENGTH], pixels[2 * LENGTH];
int16_t samples[LENGTH];
int32_t totals[LENGTH];
float xs[LENGTH], ys[LENGTH];

#define KERNEL(name, statement) \
  __attribute__((noinline)) int32_t name(int n) { \
    int32_t sum = 0; \
    for (int i = 0; i < n; i++) statement; \
    return sum; \
  }

KERNEL(average, left[i] = (left[i] + right[i] + 1) >> 1)
KERNEL(difference, sum += left[i] > right[i] ? left[i] - right[i] : right[i] - left[i])
KERNEL(interleave, (pixels[2 * i] = left[i], pixels[2 * i + 1] = right[i] ^ 0x80))
KERNEL(energy, sum += samples[i] * samples[i] >> 12)
KERNEL(accumulate, totals[i] = (totals[i] >> 1) + samples[i] * 5)
KERNEL(clamp, samples[i] = totals[i] > 255 ? 255 : totals[i] < -256 ? -256 : totals[i])
KERNEL(axpy, ys[i] = xs[i] * 1.5f - ys[i] * 0.5f)
KERNEL(convert, xs[i] = left[i] + 1)

int main(void) {
  int32_t (*const kernels[])(int) = {average,    difference, interleave, energy,
                                     accumulate, clamp,      convert,    axpy};
  for (int i = 0; i < LENGTH; i++) right[i] = i * i >> 3, samples[i] = i - 1000;
  for (int round = 0; round < ROUNDS; round++)
    for (int at = 0; at < 8; at++) kernels[at](LENGTH - round % 5);
  return 0;
}
