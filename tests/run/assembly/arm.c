// targets: armv7 thumbv7 armv5
#include <stdio.h>

#define APART __attribute__((noinline))

static _Alignas(8) long long cell = 0x1122334455667788;

// The module's assembly is in the instruction set of the target.
__asm__(".type from_module, %function\nfrom_module: mov r0, #42; bx lr");
int from_module(void);

APART void integers(int a, long long b) {
  long long loaded;
  int low, high;
  __asm__("add %0, %0, %1; bic %0, %0, #%B2; lsl %0, %0, %3" : "+l"(a) : "I"(0x3f0), "K"(~3), "M"(2));
  __asm__("ldrd %0, %H0, %1" : "=&r"(loaded) : "Q"(cell));
  __asm__("adds %Q0, %Q0, %Q1; adc %R0, %R0, %R1" : "+&r"(b) : "r"(loaded) : "cc");
  __asm__("umull %0, %1, %2, %3" : "=&r"(low), "=&r"(high) : "r"(a), "r"(0x7654321));
  __asm__("sub %0, %0, %1 // not a division" : "+r"(low) : "rI"(4032));
  printf("%x %llx %llx %x %x\n", a, loaded, b, low, high);
}

APART void floats(double x, float y) {
#ifdef __ARM_PCS_VFP
  __asm__("vsqrt.f64 %P0, %P1" : "=w"(x) : "w"(x));
  __asm__("vadd.f32 %0, %0, %0" : "+t"(y));
  __asm__ volatile("vmov.f64 d0, #1.0; vmov.f64 d8, d0; vmov.f32 s19, s0" : : : "d0", "d8", "s19");
#endif
  __asm__("eor %R0, %R0, #0x80000000" : "+r"(x));
  printf("%g %g\n", x, y);
}

APART int named(int a) {
  register int scratch __asm__("r12") = a, other __asm__("r4") = 3, third __asm__("r2") = 4;
  __asm__("mla r12, r4, r12, r2" : "+r"(scratch) : "r"(other), "r"(third));
  int result = scratch;
  __asm__ volatile("bl 1f; 1: mov r0, #0; mov r5, r0; mov r10, r0" : : : "r0", "r5", "r10", "lr", "cc");
  return result + a;
}

// The constants must be placed where their loads reach them, and the branch must reach too.
APART double spans(int a, double x) {
  x *= 1.2345;
  if (a != 0x12345678) __asm__ volatile("b 1f\n.space 5000\n1:");
  return x + 6.789 + (a ^ 0x31415926);
}

__attribute__((naked)) int naked(int a) { __asm__("add r0, r0, #1; bx lr"); }

int main(void) {
  integers(0, 0xf0000000), integers(-2000, -1);
  floats(6.25, 1.25f);
  printf("%d %d\n", from_module(), (int)from_module & 1);
  printf("%d %.3f %d\n", named(5), spans(1, 2), naked(4));
}
