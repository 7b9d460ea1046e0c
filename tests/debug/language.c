// Stepping through C's statements, and printing its types.
// On Thumb, llc loses the array of variable length, so it is no reference.
// targets: x86_64 i686 aarch64 armv7 armv5 mips mipsel
// step: control 43
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

enum colour { RED = -1, GREEN, BLUE = 70000 };
typedef struct node { struct node *next; const char *name; } node;
struct flags { unsigned low : 3; int middle : 11; uint64_t high : 40; bool last; };
union bits { float real; uint32_t whole; };
struct large { int words[12]; struct { short x, y; }; };
typedef int lanes __attribute__((vector_size(16)));

int table[2][3] = {{1, 2, 3}, {4, 5, 6}};
static const double scale = 2.5;
volatile enum colour shade = BLUE;
node tail = {0, "tail"}, head = {&tail, "head"};

static int twice(int value) {
  return 2 * value;
}

static inline __attribute__((always_inline)) int inlined(int seed) {
  int grown = seed + twice(seed);
  return grown + 1; // stop
}

int control(int limit) {
  int total = 0;
  for (int i = 0; i < limit; i++) {
    if (i == 1)
      continue;
    switch (i) {
    case 0:
      total += 1;
      break;
    case 2:
      total = twice(total);
    default:
      total++; break;
    }
    if (total > 4)
      break;
  }
  while (total < 9) total += 2;
  do {
    total--;
    twice(1);
  } while (total > 7 && limit);
  if (limit)
    goto done;
  total = 0;
done:
  return total;
}

long long scalars(char c, unsigned short s, long long wide, float f, double d, bool b, enum colour e) {
  static int calls = 41;
  long double precise = f * scale;
  int (*function)(int) = twice;
  calls++;
  return c + s + wide + f + b + e + precise + function(1); // stop: p table; p shade; p *head.next
}

struct large copy(struct large by_value) {
  twice(0);
  struct large result = by_value;
  result.y = 1;
  return result; // stop: p by_value; ptype result
}

int aggregates(int count) {
  int steps = count;
  struct flags flags = {5, -300, 0x123456789a, true};
  union bits bits = {1.5f};
  _Alignas(64) lanes aligned = {1, 2, 3, 4};
  int variable[count];
  for (int i = 0; i < count; i++)
    variable[i] = i * i;
  {
    int count = 99;
    steps = count + inlined(flags.low); // stop: ptype struct flags; p sizeof variable
  }
  return steps + variable[2] + aligned[1] + bits.whole;
}

int sum(int count, ...) {
  return count ? count + sum(count - 1) : 0; // stop: whatis sum
}

int main(void) {
  control(5);
  scalars('x', 65535, -5000000000, 0.25f, -1e100, true, RED);
  copy((struct large){{1, 2, 3, [11] = 12}, {7, 8}});
  aggregates(4);
  return sum(2, 1.0) - 3;
}
