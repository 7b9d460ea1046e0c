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

void __aeabi_unwind_cpp_pr0(void) {}
void __aeabi_unwind_cpp_pr1(void) {}

void _start(void) {
  run();
  system_call(1, 0, 0, 0);
}
