// Exceptions pass through each shape of frame, and the saved registers come back.
// targets: x86_64 i686 armv7 thumbv7 thumbv5 armv5
// cflags: -fomit-frame-pointer
// also: asm
#include <cstdarg>
#include <cstdio>

#define KEEP __attribute__((noinline))

volatile int word = 3;
volatile double real = 1.5;

KEEP void thrower(volatile void *) {
  if (word) throw int(word);
}

// Keeps enough across the call to need the registers that callees preserve.
#define BUSY(call)                                                             \
  int a = word, b = word + 1, c = word + 2, d = word + 3, e = word + 4, f = word + 5, g = word + 6; \
  double x = real, y = real + 1;                                               \
  call;                                                                        \
  word = a, word = b, word = c, word = d, word = e, word = f, word = g, real = x, real = y;

KEEP void large() {
  volatile char bytes[100000];
  BUSY(thrower(bytes))
}

KEEP void dynamic() { BUSY(thrower(__builtin_alloca(word * 100))) }

KEEP void realigned_and_dynamic() {
  struct Noisy {
    alignas(256) volatile int value = 7;
    ~Noisy() { printf("cleanup %d\n", value); }
  } noisy;
  BUSY(thrower(__builtin_alloca(word)))
}

KEEP void unnamed(int first, ...) {
  va_list list;
  va_start(list, first);
  BUSY(thrower(va_arg(list, void *)))
  va_end(list);
}

KEEP void variadic() { unnamed(1, nullptr); }

KEEP void catcher(void (*callee)()) {
  try {
    callee();
  } catch (int thrown) {
    printf("caught %d\n", thrown);
  }
}

void keep_registers_across(void (*outer)(void (*)()), void (*inner)());

int main() {
  void (*callees[])() = {large, dynamic, realigned_and_dynamic, variadic};
  for (auto callee : callees) keep_registers_across(catcher, callee);
}
