// A volatile access of two words keeps their order, also where it is one instruction.
#include <stdio.h>

#if __SIZEOF_LONG__ == 8
typedef unsigned __int128 Pair;
#else
typedef unsigned long long Pair;
#endif

static volatile union {
  Pair pair;
  unsigned long words[2];
} places[2];

int main(int count, char **words) {
  places[count].pair = (Pair)count << 8 * sizeof(long) | 7;
  places[0].words[0] = 8;
  places[0].words[1] = 9;
  Pair pair = places[0].pair;
  printf("%lu %lu %lu\n", places[1].words[0], places[1].words[1], (unsigned long)pair);
}
