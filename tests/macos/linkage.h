#include <cstdio>

#define KEEP __attribute__((noinline))

struct Failure { int code; };
struct Guard {
  const char *name;
  ~Guard() { std::printf("leaving %s\n", name); }
};

// Both objects define these, and the linker keeps one of each, with its tables.
KEEP inline int &count() {
  static int calls;
  return ++calls;
}

KEEP inline int pick(int which) {
  Guard guard{"pick"};
  switch (which) {
  case 0: return count();
  case 1: return std::puts("one") > 0;
  case 2: throw Failure{count()};
  case 3: return count() * 7;
  case 4: return count() - 9;
  case 5: return count() << 4;
  }
  return -1;
}

extern thread_local int our_local, their_local;
int through_theirs(int (*)(int), int);
long busy_with_ours(const volatile long *);
