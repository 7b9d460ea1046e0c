// targets: aarch64
#include <stdio.h>

#define APART __attribute__((noinline))
typedef int Ints __attribute__((vector_size(16)));
typedef short Shorts __attribute__((vector_size(8)));

static long cell = 9;

APART void integers(int a, long b) {
  long wide, loaded, address;
  __asm__("add %w0, %w0, %1; and %w0, %w0, %2; orr %w0, %w0, %w3" : "+r"(a) : "I"(4095), "K"(0xff0), "rZ"(0));
  __asm__("mov %x0, %1; sub %0, %0, %n2" : "=r"(wide) : "N"(0x12340000), "J"(-3));
  __asm__("ldar %0, %1" : "=r"(loaded) : "Q"(cell));
  __asm__("adrp %0, %1; add %0, %0, :lo12:%1" : "=r"(address) : "S"(&cell));
  __asm__(".arch_extension crc\ncrc32w %w0, %w0, %w1" : "+r"(a) : "r"(b));
  int is_less, is_equal;
  __asm__("cmp %2, %3" : "=@cclt"(is_less), "=@cceq"(is_equal) : "r"(b), "r"(loaded));
  printf("%x %lx %ld %d %d %d\n", a, wide, loaded, address == (long)&cell, is_less, is_equal);
}

APART void floats(double x, float y, long double z) {
  Ints lanes = {1, 2, 3, 4};
  Shorts halves = {1, 2, 3, 4};
  long bits;
  __asm__("fsqrt %d0, %d1" : "=w"(x) : "w"(x));
  __asm__("fadd %s0, %s0, %s0" : "+w"(y));
  __asm__("mul %0.4s, %0.4s, %1.s[2]" : "+w"(lanes) : "x"(lanes));
  __asm__("rev64 %0.4h, %0.4h" : "+w"(halves));
  __asm__("mov %0, %1.d[1]" : "=r"(bits) : "w"(z));
  register Ints eighth __asm__("v8") = lanes;
  __asm__("add v8.4s, v8.4s, v8.4s" : "+w"(eighth));
  printf("%g %g %d %d %lx %d\n", x, y, lanes[3], halves[0], bits, eighth[3]);
}

APART long named(long a) {
  register long number __asm__("x8") = 172, process __asm__("x0");
  __asm__ volatile("svc #0" : "=r"(process) : "r"(number) : "memory");
  int is_alive = process > 0;
  register long scratch __asm__("x16") = a, other __asm__("x17") = 3, saved __asm__("x19") = 4;
  __asm__("madd x16, x16, x17, x19" : "+r"(scratch) : "r"(other), "r"(saved));
  return scratch + is_alive;
}

APART double clobbers(long a, double b) {
  __asm__ volatile("bl 1f; 1: mov x19, 0; mov x28, 0; mov x0, 0; movi v0.2d, 0; movi v8.2d, 0"
                   : : : "x0", "x19", "x28", "lr", "v0", "d8", "cc");
  return a + b;
}

__attribute__((naked)) long naked(long a) { __asm__("add x0, x0, 1; ret"); }

int main(void) {
  integers(0x1234, 9), integers(7, -1);
  floats(6.25, 1.25f, 2.75L);
  printf("%ld %g %ld\n", named(5), clobbers(1, 2.5), naked(4));
}
