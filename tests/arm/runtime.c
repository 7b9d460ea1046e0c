// All that a program needs without a C library or libgcc. `llc` compiles it.
#include "freestanding.h"

static long system_call(long number, long first, const void *second, long third) {
  register long r0 __asm__("r0") = first;
  register const void *r1 __asm__("r1") = second;
  register long r2 __asm__("r2") = third, r7 __asm__("r7") = number;
  __asm__ volatile("svc #0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
  return r0;
}

void show(u64 value) {
  char line[17] = {[16] = '\n'};
  for (int digit = 15; digit >= 0; digit--, value >>= 4) line[digit] = "0123456789abcdef"[value & 15];
  system_call(4, 1, line, sizeof line);
}

void *memcpy(void *to, const void *from, unsigned count) {
  while (count--) ((volatile char *)to)[count] = ((const char *)from)[count];
  return to;
}

void *memset(void *to, int byte, unsigned count) {
  while (count--) ((volatile char *)to)[count] = byte;
  return to;
}

int __clzsi2(volatile unsigned word) {
  int zeros = 32;
  for (; word; word >>= 1) zeros--;
  return zeros;
}

// Thumb-1, and code that is built for size, call these.
u64 __aeabi_llsl(volatile u64 value, int count) {
  while (count--) value <<= 1;
  return value;
}

u64 __aeabi_llsr(volatile u64 value, int count) {
  while (count--) value >>= 1;
  return value;
}

long long __aeabi_lasr(volatile long long value, int count) {
  while (count--) value >>= 1;
  return value;
}

u64 __aeabi_lmul(volatile u64 a, volatile u64 b) {
  volatile u64 product = 0;
  for (; b; a <<= 1, b >>= 1)
    if (b & 1) product += a;
  return product;
}

void __aeabi_unwind_cpp_pr0(void) {}
void __aeabi_unwind_cpp_pr1(void) {}

void _start(void) {
  run();
  system_call(1, 0, 0, 0);
}
