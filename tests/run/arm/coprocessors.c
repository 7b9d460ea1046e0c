// No program may run these, so what counts is that assemblers agree on them.
// targets: armv7 thumbv7
// levels: O1
// also: asm
#include <arm_acle.h>
#include <stdio.h>

unsigned long long privileged(void *memory, float real) {
  __arm_cdp(1, 2, 3, 4, 5, 6), __arm_cdp2(1, 2, 3, 4, 5, 6);
  __arm_ldc(1, 2, memory), __arm_ldcl(1, 2, memory), __arm_stc2(1, 2, memory), __arm_stc2l(1, 2, memory);
  __arm_mcr(15, 1, __arm_mrc(15, 0, 1, 2, 3), 4, 5, 6);
  __arm_mcrr(15, 1, __arm_mrrc(15, 2, 3), 4);
  return __arm_mrrc2(14, 5, 6) + __builtin_arm_vcvtr_f(real, 1) + __builtin_arm_vcvtr_d(real, 0);
}

int main(void) { puts("linked"); }
