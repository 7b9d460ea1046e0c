// A word on MIPS64 must have its sign above it wherever the whole register is read.

int printf(const char *, ...);
#define OPAQUE __attribute__((noinline))

// It sees the whole of the register in which a word arrives, and of the one in which it leaves.
OPAQUE static long whole(long bits) { return bits; }
long (*volatile as_signed)(int) = (long (*)(int))whole;
long (*volatile as_unsigned)(unsigned) = (long (*)(unsigned))whole;

OPAQUE static int low(long bits) { return bits; }
OPAQUE static unsigned mixed(long a, long b) { return ((unsigned)a ^ (unsigned)b) | 0x100; }
OPAQUE static int chosen(long a, long b) { return (int)a < (int)b ? a : b >> 1; }
OPAQUE static unsigned shifted(long a, long b) { return (unsigned)a >> 5 ^ (int)b >> (a & 31); }
OPAQUE static int swapped(long a, long b) {
  int cell = a;
  return __sync_val_compare_and_swap(&cell, (int)(a ^ b << 32), 7) + cell;
}
OPAQUE static int looped(long a, long b) {
  int sum = a;
  for (long at = b & 3; at > 0; at--)
    sum = sum == (int)b ? a * at : (long)sum * a >> at;
  return sum;
}
OPAQUE static int assembled(long a, long b) {
  long copy;
  int result;
  __asm__("move %0, %1" : "=r"(copy) : "r"((unsigned)a));
  __asm__("sll %0, %1, 0" : "=r"(result) : "r"(b));
  return result + (copy >> 32);
}
long (*volatile functions[])(long, long) = {(void *)low,     (void *)mixed,  (void *)chosen,
                                            (void *)shifted, (void *)swapped, (void *)looped,
                                            (void *)assembled};

#define CONSTANTS(F)                                                                               \
  F(0x80000000) F(0xffffffff) F(0x100000000) F(0x123450000) F(0x123456780000) F(0x7fffffffffff)    \
  F(0x1234567800000000) F(0x8000000000000000) F(0xffff0000ffff) F(0xffffffff00000001)              \
  F(0x123456789abcdef0) F(0xfffffff7ffffffff) F(0x1000000001234) F(0x7ffffffffffffff0)
#define SHOW(value) printf("%lx %lx %lx\n", whole(value##l), first & value##l, first * value##l);

volatile long values[] = {0x1234567880000001, -0x7fffffff00000002, 0xffffffff, 0x100000003, -1};

int main(void) {
  for (int i = 0; i < 5; i++) {
    long a = values[i];
    printf("%lx %lx %lx", as_signed(a), as_unsigned(a), __builtin_bswap64(a));
    printf(" %lx %lx %lx %ld\n", a >> 7 & 0xffffffffff, a >> 35 & 0xfffff, a * 40, a / (short)a);
    for (int j = 0; j < 5; j++)
      for (int at = 0; at < 7; at++)
        printf("%lx%c", functions[at](a, values[j]), at == 6 ? '\n' : ' ');
  }
  long first = values[0];
  CONSTANTS(SHOW)
}
