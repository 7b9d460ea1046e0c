// Weak definitions, exceptions and thread-local variables, shared with an object from llc.
#include "linkage.h"

thread_local int our_local = std::printf("ours starts\n");
static thread_local long zeros[100];
extern int absent __attribute__((weak_import));
__attribute__((used, section("__DATA,__list"))) static const char *listed = "listed";
volatile long words[] = {1, 2, 3, 4, 5, 6, 7, 8};

int never_called() { return std::puts("the linker strips this"); }

KEEP int through_ours(int which) {
  Guard guard{"ours"};
  return pick(which) + their_local++ + zeros[which]++;
}

int main() {
  for (int which = 0; which < 7; which++) try {
    std::printf("%d\n", through_theirs(through_ours, which));
  } catch (const Failure &failure) {
    std::printf("caught %d\n", failure.code);
  }
  std::printf("%ld %d\n", busy_with_ours(words), &absent == nullptr);
}
