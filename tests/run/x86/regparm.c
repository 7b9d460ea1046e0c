// `-mregparm` holds for the calls that a code generator makes up, while their words fit.
// targets: i686
// cflags: -mregparm=3 -fno-builtin
#define ROUTINE __attribute__((visibility("hidden"), noinline, used))
#define SYSTEM __attribute__((regparm(0)))

SYSTEM int printf(const char *, ...);

ROUTINE void *memset(void *to, int byte, unsigned count) {
  printf("memset %d %u\n", byte, count);
  while (count--) ((volatile char *)to)[count] = byte;
  return to;
}

ROUTINE void *memmove(void *to, const void *from, unsigned count) {
  printf("memmove %d %u\n", (int)((char *)to - (const char *)from), count);
  return to;
}

ROUTINE unsigned long long __umoddi3(unsigned long long a, unsigned long long b) {
  printf("remainder %llx %llx\n", a, b);
  return 5;
}

ROUTINE double __powidf2(double base, int exponent) {
  printf("power %g %d\n", base, exponent);
  return 2;
}

volatile unsigned count = 300;
volatile unsigned long long wide = 0x123456789abcdef, narrow = 0x1000000fd;
volatile double base = 1.5;
char bytes[400];

SYSTEM int main(void) {
  __builtin_memset(bytes, 9, count);
  __builtin_memmove(bytes + 8, bytes, count);
  printf("%d %llu\n", bytes[299], wide % narrow);
  printf("%g\n", __builtin_powi(base, count));
  return 0;
}
