// Vectors of 256 bits as operands of inline assembly, across calls, and more of them than registers.
// targets: x86_64 i686
// cflags: -march=haswell
// host: qemu
#include <immintrin.h>
#include <stdio.h>

static float a[8][8], b[8][8], product[8][8];

__attribute__((noinline)) static void multiply(void) {
  __m256 rows[8] = {0};
  for (int k = 0; k < 8; k++) {
    __m256 row = _mm256_loadu_ps(b[k]), factor;
#pragma clang loop unroll(full)
    for (int i = 0; i < 8; i++)
      __asm__("vbroadcastss %3, %1\n vfmadd231ps %2, %1, %0"
              : "+x"(rows[i]), "=&x"(factor)
              : "xm"(row), "m"(a[i][k]));
    // No vector register survives this.
    printf("%g ", (double)rows[k][7]);
  }
  for (int i = 0; i < 8; i++) _mm256_storeu_ps(product[i], rows[i]);
}

int main(void) {
  for (int i = 0; i < 64; i++) a[i / 8][i % 8] = i % 11, b[i / 8][i % 8] = 5 - i % 7;
  multiply();
  for (int i = 0; i < 8; i++) {
    __m256 row = _mm256_loadu_ps(product[i]), swapped;
    __m128 high;
    __asm__("vextractf128 $1, %t2, %0\n vinsertf128 $1, %x2, %t0, %1" : "=&x"(high), "=v"(swapped) : "x"(row));
    printf("%g %g %g\n", (double)high[1], (double)swapped[3], (double)swapped[4]);
  }
}
