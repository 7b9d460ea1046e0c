// Masks and vectors of 512 bits as operands of inline assembly.
// targets: x86_64 i686
// cflags: -march=skylake-avx512
// host: avx512
#include <immintrin.h>
#include <stdio.h>

static int numbers[16] = {3, -1, 4, -1, 5, -9, 2, 6, -5, 3, 5, -8, 9, 7, -9, 3};

int main(void) {
  __m512i all = _mm512_loadu_si512(numbers), sums = all;
  __mmask16 negative, others;
  __m256i high;
  __asm__("vpmovd2m %1, %0" : "=k"(negative) : "v"(all));
  __asm__("knotw %1, %0" : "=k"(others) : "k"(negative));
  __asm__("vpaddd %1, %1, %0%{%2%}" : "+v"(sums) : "v"(all), "Yk"(others));
  __asm__("vextracti64x4 $1, %g1, %t0" : "=v"(high) : "x"(sums) : "zmm17", "k2");
  printf("%x %x %d %d\n", negative, others, _mm512_reduce_add_epi32(sums), _mm256_extract_epi32(high, 4));
}
