// A smashed guard is noticed on the way out by an exception too.
// cflags: -fstack-protector-strong
#include <cstdio>
#include <cstdlib>

extern "C" [[noreturn]] void __stack_chk_fail() {
  std::puts("noticed");
  std::exit(0);
}

// The guard lies directly above the buffer, but for padding.
[[gnu::noinline]] static void smash(volatile char *buffer) {
  for (int at = 0; at < 16 + 2 * (int)sizeof(long); at++) buffer[at] ^= 0x55;
}

[[gnu::noinline]] static void thrower() {
  alignas(long) char buffer[16] = {};
  smash(buffer);
  throw 1;
}

int main() {
  try {
    thrower();
  } catch (int) {
  }
  return 1;
}
