// CRC32, and exclusive accesses of each size, with and without their own barriers.
// targets: armv7 thumbv7
// cflags: -march=armv8-a+crc
// also: asm
#include <arm_acle.h>
#include <stdio.h>

volatile unsigned seed = 0x12345678;

#define ADD(type, load, store)                                                 \
  {                                                                            \
    static type cells[3] = {1, (type)0xfedcba98ffffffff, 3};                   \
    while (__builtin_arm_##store(__builtin_arm_##load(&cells[1]) + 7, &cells[1])) {} \
    printf("%llx %llx %llx\n", 0ULL + cells[0], 0ULL + cells[1], 0ULL + cells[2]); \
  }
#define EACH_SIZE(load, store)                                                 \
  ADD(signed char, load, store) ADD(unsigned short, load, store) ADD(int, load, store) ADD(long long, load, store)

int main(void) {
  unsigned a = seed, b = ~a * 3;
  printf("%x %x %x %x\n", __crc32b(a, b), __crc32h(a, b), __crc32w(a, b), __crc32d(a, 1ULL * a * b));
  printf("%x %x %x %x\n", __crc32cb(a, b), __crc32ch(a, b), __crc32cw(a, b), __crc32cd(a, 1ULL * a * b));
  EACH_SIZE(ldrex, strex) EACH_SIZE(ldaex, stlex)
  __builtin_arm_ldrex(&seed), __builtin_arm_clrex();
  printf("%d\n", __builtin_arm_strex(0, &seed));
  __sevl(), __dbg(3);
}
