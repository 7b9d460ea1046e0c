// Conventions that keep `xmm` registers across a call do not keep the rest of a `ymm`.
// targets: x86_64
// cflags: -march=haswell
// host: qemu
// levels: O2
#include <immintrin.h>
#include <stdio.h>

static volatile __m256i source = {1, 2, 3, 4};

__attribute__((ms_abi, noinline)) void disturb(void) {
  source = source + source;
  __asm__ volatile("vpcmpeqd %%ymm7, %%ymm7, %%ymm7" ::: "ymm7");
}

__attribute__((ms_abi, noinline)) long long across(int turns) {
  __m256i wide = source;
  __m128i low = _mm256_castsi256_si128(source);
  for (int turn = 0; turn < turns; turn++) {
    disturb();
    wide = wide * 3 + source, low += _mm256_extracti128_si256(wide, 1);
  }
  return wide[0] + 10 * wide[3] + 100 * low[1];
}

int main(int count, char **) {
  __m256i kept = source;
  long long first = across(count + 2);
  kept += source;
  printf("%lld %lld %lld\n", first, kept[0], kept[3]);
}
