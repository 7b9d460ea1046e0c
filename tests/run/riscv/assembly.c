// RISC-V's constraints and modifiers, and the intrinsics that are one instruction.
// targets: riscv64
// also: asm
#include <stdio.h>

#define APART __attribute__((noinline))

int cell = 5;

APART void integers(long a, unsigned b) {
  long old, address, sign;
  __asm__("add%i1 %0, %0, %1; add%i2 %0, %0, %z2" : "+r"(a) : "Ir"(-2048), "r"(a * 2));
  __asm__("sub %0, %0, %z1; slli %0, %0, %2" : "+r"(a) : "Jr"(0), "K"(3));
  __asm__("c.and %0, %1" : "+cr"(a) : "cr"(-16l));
  __asm__ volatile("amoadd.w %0, %2, %1" : "=r"(old), "+A"(cell) : "r"(7));
  __asm__("la %0, cell; lw %0, 0(%0)" : "=r"(address));
  __asm__(".4byte 0x00100013 | %N0 << 7" : "=r"(sign));
  __asm__("srai %0, %1, 40" : "=r"(sign) : "r"(b));
  printf("%ld %ld %ld %ld\n", a, old, address, sign);
}

APART void pairs(__int128 wide) {
  long both;
  __asm__(".insn r 0x33, 0, 0, %0, %1, zero" : "=r"(both) : "R"(wide));
  printf("%ld\n", both);
}

APART void floats(double x, float y) {
  __asm__("fsqrt.d %0, %1" : "=f"(x) : "f"(x));
  __asm__("fadd.s %0, %0, %0" : "+cf"(y));
  __asm__ volatile("fmv.d.x fa0, zero; fmv.d.x f8, zero" : : : "fa0", "f8");
  printf("%g %g\n", x, y);
}

APART int named(int a) {
  register long number __asm__("a7") = 172, result __asm__("x10");
  __asm__ volatile("ecall" : "=r"(result) : "r"(number) : "memory");
  int is_alive = result > 0;
  register long scratch __asm__("t1") = a;
  __asm__ volatile("jal 1f; 1: li s1, 0; addi t1, t1, 1" : "+r"(scratch) : : "ra", "s1");
  return scratch + is_alive;
}

__attribute__((target("arch=+zbb,+zbc"))) APART void extended(unsigned long a) {
  unsigned long count;
  __asm__("cpop %0, %1" : "=r"(count) : "r"(a));
  printf("%lx %lx %x %lx %x\n", count, __builtin_riscv_orc_b_64(a), __builtin_riscv_orc_b_32(a),
         __builtin_riscv_clmulh_64(a, ~a), __builtin_riscv_clmul_32(a, 0x87654321));
}

int main(void) {
  integers(0x1234, 0x80000000);
  pairs((__int128)3 << 64 | 4);
  floats(6.25, 1.25f);
  printf("%d\n", named(5));
  extended(0x1200340000560078);
}
