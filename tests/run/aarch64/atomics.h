#include "../threads/lasting.h"
#include <stdint.h>
#include <stdio.h>

#define WIDTHS(X) X(int8_t) X(int16_t) X(int32_t) X(int64_t) X(__int128)

#define DEFINE(type) \
  static struct { type before, value, after; } one_##type; \
  static type shared_##type; \
  static void alone_##type(void) { \
    type *at = &one_##type.value, expected = -7; \
    __atomic_store_n(at, -7, __ATOMIC_RELEASE); \
    long seen[9], *next = seen; \
    *next++ = __atomic_compare_exchange_n(at, &expected, -100, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED); \
    *next++ = __atomic_compare_exchange_n(at, &expected, 0, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    *next++ = expected; \
    *next++ = __atomic_fetch_sub(at, 3, __ATOMIC_ACQUIRE); \
    *next++ = __atomic_fetch_and(at, 0x5c, __ATOMIC_RELAXED); \
    *next++ = __atomic_fetch_or(at, -128, __ATOMIC_RELEASE); \
    *next++ = __atomic_fetch_xor(at, 0x33, __ATOMIC_ACQ_REL); \
    *next++ = __atomic_exchange_n(at, 9, __ATOMIC_SEQ_CST); \
    __atomic_thread_fence(__ATOMIC_SEQ_CST); \
    *next++ = __atomic_load_n(at, __ATOMIC_ACQUIRE) + one_##type.before + one_##type.after; \
    for (long *each = seen; each < next; each++) \
      printf("%ld ", *each); \
    printf("%ld\n", (long)shared_##type); \
  }
WIDTHS(DEFINE)

static void *count(void *unused) {
#define ADD(type) __atomic_fetch_add(&shared_##type, 1, __ATOMIC_RELAXED);
  for (int i = 0; i < 20000; i++) {
    WIDTHS(ADD)
  }
  return unused;
}

int main(void) {
  Thread *other = start_thread(count, 0);
  count(0);
  await_thread(other);
#define ALONE(type) alone_##type();
  WIDTHS(ALONE)
}
