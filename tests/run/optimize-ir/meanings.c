// What an optimiser must leave alone, and what it must get right when it does not.
// levels: O0
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// The peer's definitions take the place of these.
__attribute__((weak)) int replaced(void) { return 1; }
__attribute__((weak)) const int replaced_constant = 1;
int call_back(void (*function)(void));

struct big { long parts[6]; };
static jmp_buf buffer;
static int counter, *leaked;
static volatile int zero;

static void leave(int value) { longjmp(buffer, value); }
static int jumps(void) {
  volatile int passes = 0;
  if (setjmp(buffer) < 3) leave(++passes);
  return passes;
}

static long spoil(struct big copy) { return copy.parts[2] += 5; }
static int sum(int count, ...) {
  va_list list;
  int total = 0;
  for (va_start(list, count); count--;) total += va_arg(list, int);
  return total;
}
static inline __attribute__((always_inline)) int scratch(int bytes) {
  char *room = alloca(bytes);
  memset(room, 1, bytes);
  return room[zero];
}

static void bump(void) { counter++, ++*leaked; }
static int escapes(void) {
  int local = 1;
  leaked = &local, counter = 10;
  call_back(bump);
  return local * 100 + counter;
}

static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
static int divisor(int a, int b) { return b ? divisor(b, a % b) : a; }
// Each level needs a variable of its own.
static int chain(int n, int *outer) {
  int own = n + (outer ? *outer : 0);
  return n ? chain(n - 1, &own) : own;
}

static int interpret(const char *program) {
  static void *const labels[] = {&&add, &&twice, &&end};
  int value = 0;
  goto *labels[*program++ - '0'];
add:
  value += 3;
  goto *labels[*program++ - '0'];
twice:
  value *= 2;
  goto *labels[*program++ - '0'];
end:
  return value;
}

static int days(int month) {
  switch (month) {
  case 2: return 28;
  case 4: case 6: case 9: case 11: return 30;
  case 1: case 3: case 5: case 7: case 8: case 10: case 12: return 31;
  default: return -1;
  }
}

// The division and the load are hoisted only past the test that guards them.
__attribute__((noinline)) int guarded(int count, int by, const int *maybe) {
  int total = 0;
  for (int index = 0; index < count; index++) total += (by ? 100 / by : index) + (maybe ? *maybe : 1);
  return total;
}

static const struct { short a; char b[6]; double c; } table[] = {{-2, "hello", 1.5}, {7, "x", -0.0}};

int main(void) {
  struct big big = {{1, 2, 3}};
  long first = spoil(big);
  int stack = 0, word;
  printf("%d %d %d %d\n", replaced(), replaced_constant, jumps(), escapes());
  printf("%ld %ld %d\n", first, spoil(big), sum(3, 1, 2, 3));
  for (int round = 0; round < 100; round++) stack += scratch(1000 + zero);
  printf("%d %d %d %d %d\n", stack, factorial(10 + zero), divisor(84 + zero, 36), chain(4 + zero, 0), interpret("01012"));
  for (int month = zero - 1; month < 14; month++) printf("%d ", days(month));
  memcpy(&word, &table[0], sizeof word);
  printf("%d %x %g %d %d\n", guarded(3, zero, 0), word, table[1].c + 0.0, (int)strlen(table[0].b), memcmp(table[0].b, "help", 4 + zero) < 0);
}
