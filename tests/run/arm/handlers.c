// An interrupt on Cortex-M, and the special registers as CMSIS and ACLE reach them.
// targets: cortex_m0 cortex_m4
// also: asm
#include <arm_acle.h>
#include <stdio.h>

#define CONTROL (*(volatile unsigned *)0xe000ed04)
enum { PEND_SERVICE = 1 << 28 };

volatile unsigned count, number, misalignment;

__attribute__((noinline)) void note(volatile long long *local) {
  misalignment |= (unsigned)local & 7;
}

// picolibc's table of vectors has this name.
__attribute__((interrupt)) void arm_pendsv_isr(void) {
  volatile long long local = count++;
  note(&local);
  number = __arm_rsr("ipsr");
}

static void pend(void) {
  CONTROL = PEND_SERVICE;
  __dsb(15), __isb(15);
}

int main(void) {
  pend();
  printf("%u %u %u\n", count, number, misalignment);
  __asm__ volatile("cpsid i" ::: "memory");
  pend();
  printf("%u %u\n", count, __arm_rsr("primask"));
  __arm_wsr("primask", 0), __isb(15), __dmb(15), __nop(), __sev(), __wfe(), __yield();
  printf("%u %u\n", count, __arm_rsr("primask"));
}
