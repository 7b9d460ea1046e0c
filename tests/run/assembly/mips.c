// targets: mips mipsel
#include <stdio.h>

#define APART __attribute__((noinline))

static long long cell = 0x1122334455667788;

APART void integers(int a, long long b) {
  int low, high, first, second;
  __asm__("addiu %0, %0, %1; ori %0, %0, %x2; addu %0, %0, %z3" : "+d"(a) : "I"(-5), "K"(0x8000), "Jr"(0));
  __asm__("multu %2, %3; mfhi %1" : "=l"(low), "=r"(high) : "r"(a), "r"(0x7654321) : "hi");
  __asm__("lw %0, %2; lw %1, %D2" : "=&r"(first), "=r"(second) : "m"(cell));
  __asm__("addiu %L0, %L0, 1; sll %M0, %M0, %y1" : "+r"(b) : "i"(16));
  __asm__ volatile("1: ll %0, %1; addiu %0, 1; sc %0, %1; beqz %0, 1b" : "=&r"(a), "+ZC"(first));
  printf("%x %x %x %x %x %llx\n", a, low, high, first, second, b);
}

APART void floats(double x, float y) {
  __asm__("sqrt.d %0, %1" : "=f"(x) : "f"(x));
  __asm__("add.s %0, %0, %0" : "+f"(y));
  __asm__ volatile("mtc1 $0, $f0; mtc1 $0, $f12; mtc1 $0, $f20" : : : "$f0", "$f12", "$f20");
  printf("%g %g\n", x, y);
}

APART int named(int a) {
  register int number __asm__("$2") = 4020, failed __asm__("$7");
  __asm__ volatile("syscall"
                   : "+r"(number), "=r"(failed)
                   :
                   : "$1", "$3", "$8", "$9", "$10", "$11", "$12", "$13", "$14", "$15", "$24", "$25",
                     "hi", "lo", "memory");
  int is_alive = number > 0 && !failed;
  __asm__ volatile("bal 1f; 1: move $16, $0; move $4, $0" : : : "$16", "$4", "$31");
  __asm__("addu %0, %0, $25" : "+r"(a) : "c"(30));
  return a + is_alive;
}

int main(void) {
  integers(0x1234, 0x100000002);
  floats(6.25, 1.25f);
  printf("%d\n", named(5));
}
