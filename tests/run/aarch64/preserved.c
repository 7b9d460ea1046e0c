// What callers keep in registers across calls of each convention. Vectors must survive although a
// C callee preserves only the low halves of v8 to v15.
// targets: aarch64
// levels: O2
#include <stdio.h>

typedef long vector __attribute__((vector_size(16)));
#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17)

volatile long integer = 3;
volatile double real = 0.5;
volatile vector lanes = {5, 7};

// Overwrites every register that C allows.
void scramble(void);

#define READ(n) long i##n = integer + n; double d##n = real + n; vector v##n = lanes + n;
#define ADD(n) integer = integer * 3 + i##n; real = real / 2 + d##n; lanes = lanes * 3 + v##n;
#define CHECK(name, attribute) \
  __attribute__((noinline, attribute)) void name(void) { scramble(); integer++; } \
  __attribute__((noinline)) void across_##name(void) { \
    EACH(READ) name(); EACH(ADD) \
    printf("%ld %g %ld %ld\n", integer, real, lanes[0], lanes[1]); \
    integer &= 0xff; lanes &= 0xff; \
  }
CHECK(plain, used)
CHECK(most, preserve_most)
CHECK(all, preserve_all)
CHECK(none, preserve_none)

int main(void) {
  across_plain();
  across_most();
  across_all();
  across_none();
}
