#include <stdio.h>
#include <sys/mman.h>

#if __SIZEOF_LONG__ == 8
typedef unsigned __int128 Pair;
#else
typedef unsigned long long Pair;
#endif

static void show(Pair pair) {
  printf("%lx %lx\n", (unsigned long)(pair >> 8 * sizeof(long)), (unsigned long)pair);
}

int main(void) {
  Pair *page = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // As a double, this would be a signalling NaN.
  page[1] = (Pair)0x7ff00001 << 8 * sizeof(long) | 0x89abcdef;
  mprotect(page, 4096, PROT_READ);
  for (int at = 0; at < 2; at++) {
    show(__atomic_load_n(page + at, __ATOMIC_RELAXED));
    show(__atomic_load_n(page + at, __ATOMIC_ACQUIRE));
    show(__atomic_load_n(page + at, __ATOMIC_SEQ_CST));
  }
}
