// targets: aarch64 armv7 thumbv7
// also: asm
#include <stdio.h>

int main(int count, char **) {
#if __aarch64__
  void *thread = (void *)__builtin_arm_rsr64("tpidr_el0");
  printf("%d\n", thread == (void *)__builtin_arm_rsr64("3:3:13:0:2"));
  __builtin_arm_wsr64("fpcr", (long)count << 22);
  printf("%lx\n", __builtin_arm_rsr64("3:3:4:4:0"));
#else
  void *thread = (void *)__builtin_arm_rsr("cp15:0:c13:c0:3");
  __builtin_arm_mcr(15, 0, count + 6, 13, 0, 2);
  printf("%d\n", __builtin_arm_rsr("cp15:0:c13:c0:2"));
  __builtin_arm_wsr("cp15:0:c13:c0:2", count + 8);
  printf("%d\n", __builtin_arm_mrc(15, 0, 13, 0, 2));
  __builtin_arm_wsr("fpscr", count << 22);
  printf("%x\n", __builtin_arm_get_fpscr());
#endif
  printf("%d\n", thread == __builtin_thread_pointer());
}
