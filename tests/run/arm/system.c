// Hints, barriers and the thread pointer, with threads that contend for exclusive accesses.
// targets: armv7 thumbv7
// levels: O1
// also: asm
#include "../threads/lasting.h"
#include <stdio.h>

signed char narrow;
unsigned long long wide = 0xffff0000;
int lock, guarded;

void *work(void *unused) {
  for (int round = 0; round < 50000; round++) {
    __builtin_prefetch(&wide);
    __atomic_fetch_sub(&narrow, 3, __ATOMIC_RELAXED);
    __atomic_fetch_add(&wide, 0x10001, __ATOMIC_SEQ_CST);
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) __builtin_arm_yield();
    guarded++;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
  }
  __builtin_arm_dmb(10), __builtin_arm_dsb(15), __builtin_arm_isb(15), __builtin_arm_sev();
  return __builtin_thread_pointer();
}

int main(void) {
  Thread *other = start_thread(work, 0);
  void *ours = work(0);
  void *theirs = await_thread(other);
  printf("%d %llx %d %d\n", narrow, wide, guarded, ours != theirs);
}
