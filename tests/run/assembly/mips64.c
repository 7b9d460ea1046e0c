// targets: mips64el mips64
// also: asm
#include <stdio.h>

long cell = 0x1122334455667788;

int main(void) {
  long low, high, old, a = cell * 3;
  double root = cell;
  __asm__("dmultu %2, %3; mfhi %1" : "=l"(low), "=r"(high) : "r"(a), "r"(cell) : "hi");
  __asm__ volatile("1: lld %0, %1; daddiu %0, %2; scd %0, %1; beqz %0, 1b" : "=&r"(old), "+ZC"(cell) : "I"(-9));
  __asm__("sqrt.d $f25, %0; mov.d %0, $f25" : "+f"(root) : : "$f25");
  register long fifth __asm__("$8") = a, ninth __asm__("$12") = 5;
  __asm__("daddu $a4, $a4, $t0" : "+r"(fifth) : "r"(ninth));
  a = fifth;
  __asm__ volatile("bal 1f; 1: move $16, $0" : : : "$16", "$31");
  printf("%lx %lx %lx %lx %g\n", low, high, cell, a, root);
}
