#include "linkage.h"

thread_local int their_local = pick(1);

int through_theirs(int (*next)(int), int which) {
  Guard guard{"theirs"};
  return next(which) + pick(0);
}

// The wrapper of a thread-local variable keeps nearly every register, and llc counts on that.
long busy_with_ours(const volatile long *words) {
  long a = words[0], b = words[1], c = words[2], d = words[3], e = words[4], f = words[5];
  double g = words[6], h = words[7];
  asm("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
  long local = our_local;
  return (((((local * a + b) * c + d) * e + f) * g) + h) * words[0];
}
