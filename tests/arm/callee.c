#include <stdarg.h>

#include "freestanding.h"

#define BITS(type, value) ((union { __typeof__(value) from; type to; }){value}).to

u64 integers(signed char a, u64 b, unsigned short c, long long d, int e) {
  show(a), show(b), show(c), show(d), show(e);
  return b - d;
}

double floats(float a, double b, float c, int d, double e) {
  show(BITS(unsigned, a)), show(BITS(u64, b)), show(BITS(unsigned, c)), show(d), show(BITS(u64, e));
#ifdef __ARM_FP
  show((int)(a * c)), show((unsigned)b), show(a < c), show(e >= 0);
  b = e > b ? __builtin_fabs(b) / d : -e * 0.3 + a + 1.0;
#endif
  return b;
}

Floats aggregates(Odd a, Mixed b, Floats c, Large d) {
  show(a.bytes[0]), show(a.bytes[2]), show(b.first), show(b.second);
  show(d.halves[0]), show(d.halves[3]), show(d.halves[38]);
  return (Floats){c.z, c.x, c.y};
}

Ints vectors(int a, Bytes b, Ints c) {
  return c + (Ints){a, b[0], b[3], b[7]};
}

u64 variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  u64 sum = 0;
  while (count--) sum = sum * 5 + va_arg(list, int), sum ^= va_arg(list, u64);
  double last = va_arg(list, double);
  va_end(list);
  return sum + BITS(u64, last);
}

u64 arithmetic(u64 a, u64 b, int selector) {
  unsigned x = a, y = b;
  switch (selector) {
  case 0: return a + b;
  case 1: return a * b;
  case 2: return a << (y & 63) ^ (long long)a >> (x & 63);
  case 3: return (long long)a < (long long)b ? a - 1 : b;
  case 4: return x * x + y * 9 - x * y;
  case 5: return (long long)(int)x * (int)y;
  case 6: return (short)x + (signed char)y + (unsigned short)y + (x >> 7 & 0x3ff);
  case 7: return __builtin_bswap64(a) + __builtin_bswap32(y);
  case 8: return __builtin_clz(x | 1) + __builtin_ctz(y | 1 << 30) * 64;
  case 9: return __builtin_rotateright32(x, y) & ~0xf0u | 0x12345;
  default: return a == b;
  }
}

u64 memory(void *bytes) {
  struct __attribute__((packed)) { char pad; short half; u64 wide; } *packed = bytes;
  show(packed->half), show(packed->wide);
  packed->wide += 0xffffffff;
#if __ARM_FEATURE_LDREX == 15 && !(__thumb__ && __ARM_ARCH == 6)
  static u64 wide = 0x1ffffffff;
  show(__atomic_fetch_add(&wide, 1, __ATOMIC_SEQ_CST)), show(wide);
#endif
#if __ARM_FEATURE_LDREX & 1 && !(__thumb__ && __ARM_ARCH == 6)
  static signed char narrow = -2, expected = -2;
  show(__atomic_exchange_n(&narrow, -2, __ATOMIC_SEQ_CST)), show(__atomic_fetch_add(&narrow, 0, __ATOMIC_RELAXED));
  show(__atomic_compare_exchange_n(&narrow, &expected, -9, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED));
  show(__atomic_fetch_xor(&narrow, 0x55, __ATOMIC_RELEASE)), show(narrow);
#endif
  return packed->wide;
}

// It saves nothing, so in Thumb-1 its far branches cannot use `bl`. Zeros change no register.
__attribute__((noinline)) int far_leaf(int rounds) {
  int sum = 0;
  while (rounds--) __asm__ volatile("adds %0, #200\n.space 3000" : "+l"(sum) : : "cc");
  return sum;
}

int apply(int (*callee)(int), int x) {
  show(far_leaf(x & 7 | 1));
  return callee(callee(x) + 1);
}
