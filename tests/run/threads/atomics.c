// Threads update neighbours of every width at once, in every order. A lost update changes a total.
// For ARMv5, llc calls routines that libgcc lacks.
// cflags: -fwrapv
// levels: O1
// skip: boards
#include "lasting.h"
#include <sched.h>
#include <stdio.h>

enum { THREADS = 3, ROUNDS = 4001 };
#define RELAXED __ATOMIC_RELAXED
#define ACQUIRE __ATOMIC_ACQUIRE
#define RELEASE __ATOMIC_RELEASE
#define ACQ_REL __ATOMIC_ACQ_REL
#define SEQ_CST __ATOMIC_SEQ_CST

#ifdef __SIZEOF_INT128__
typedef __int128 Widest;
#else
typedef long long Widest;
#endif

// The narrow cells of each kind share words. Every value that is compared is negative.
#define CELLS(type, name)                                                                            \
  static struct { type sum, exchanged, toggled, swapped, flags, least; } name                        \
      __attribute__((aligned(16))) = {.exchanged = -1, .flags = -1};                                 \
  static type name##_taken[THREADS], name##_errors;                                                  \
  static void update_##name(int thread, int round) {                                                 \
    type step = (type)0x0101010101010101 * 3, bit = 1 << thread, sign = (type)1 << (sizeof(type) * 8 - 1); \
    __atomic_fetch_add(&name.sum, step, RELAXED);                                                    \
    __atomic_fetch_sub(&name.sum, 1, RELEASE);                                                       \
    type seen = __atomic_load_n(&name.exchanged, ACQUIRE);                                           \
    while (!__atomic_compare_exchange_n(&name.exchanged, &seen, (seen ^ sign) + 1 | sign, round & 1, \
                                        ACQ_REL, RELAXED)) {}                                        \
    __atomic_fetch_xor(&name.toggled, step << thread, ACQUIRE);                                      \
    name##_taken[thread] ^= __atomic_exchange_n(&name.swapped, -round - thread, SEQ_CST);            \
    int was_set = __atomic_fetch_and(&name.flags, ~bit, ACQ_REL) & bit;                              \
    if (!was_set || __atomic_fetch_or(&name.flags, bit, SEQ_CST) & bit) name##_errors = 1;           \
    __atomic_fetch_min(&name.least, (type)(-round % 100 - thread), RELAXED);                         \
  }                                                                                                  \
  static void show_##name(void) {                                                                    \
    type taken = name.swapped, all[] = {name.sum, name.exchanged * 2, name.toggled, name.flags, name.least}; \
    for (int thread = 0; thread < THREADS; thread++) taken ^= name##_taken[thread];                  \
    for (int at = 0; at < 5; at++) printf("%llx ", (long long)all[at]);                              \
    printf("%llx %d\n", (long long)taken, (int)name##_errors);                                       \
  }

CELLS(signed char, bytes) CELLS(short, halves) CELLS(int, words) CELLS(long long, pairs) CELLS(Widest, widest)

static float quarters;
static long long mirror __attribute__((aligned(8)));
static char lock;
static int started, guarded, torn, message[ROUNDS], published, unseen;

static void *run(void *argument) {
  int thread = (int)(long)argument;
  __atomic_fetch_add(&started, 1, SEQ_CST);
  while (__atomic_load_n(&started, SEQ_CST) < THREADS) sched_yield();
  for (int round = 0; round < ROUNDS; round++) {
    update_bytes(thread, round), update_halves(thread, round), update_words(thread, round);
    update_pairs(thread, round), update_widest(thread, round);
    __atomic_fetch_add(&quarters, 0.25f, RELAXED);
    __atomic_store_n(&mirror, round * 0x100000001, RELAXED);
#if __ARM_ARCH == 5
    // libatomic loads with `ldrd`, which QEMU splits in two. GCC's programs see torn values too.
    long long both = __atomic_exchange_n(&mirror, 0, RELAXED);
#else
    long long both = __atomic_load_n(&mirror, RELAXED);
#endif
    while (__atomic_test_and_set(&lock, ACQUIRE)) sched_yield();
    guarded++, torn += (int)both != both >> 32;
    __atomic_clear(&lock, RELEASE);
    if (thread == 0) {
      message[round] = round;
      __atomic_thread_fence(RELEASE);
      __atomic_store_n(&published, round, RELAXED);
    } else {
      int latest = __atomic_load_n(&published, ACQUIRE);
      if (message[latest] != latest) __atomic_store_n(&unseen, 1, SEQ_CST);
    }
  }
  return 0;
}

int main(void) {
  Thread *threads[THREADS];
  for (long thread = 0; thread < THREADS; thread++) threads[thread] = start_thread(run, (void *)thread);
  for (int thread = 0; thread < THREADS; thread++) await_thread(threads[thread]);
  show_bytes(), show_halves(), show_words(), show_pairs(), show_widest();
  printf("%g %d %d %d\n", quarters, guarded, torn, unseen);
}
