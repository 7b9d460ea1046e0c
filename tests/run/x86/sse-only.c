// With SSE but not SSE2, x86-64 still passes a `float` in an SSE register, and a variadic function
// still finds its caller's there.
// targets: x86_64
// cflags: -mno-sse2
// also: asm
#include <stdarg.h>
#include <stdio.h>

struct Pair {
  float only;
  long tag;
};

float weigh(float, int, float, float, float, float, float, float, float, float);
void show(float);
void call_back(void);

float blend(float a, long n, float b) { return a * (float)n - b; }
float swapped(float a, long n, float b) { __attribute__((musttail)) return blend(b, n, a); }
struct Pair pair(float a) { return (struct Pair){a / 4, 7}; }

void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vprintf(format, list);
  va_end(list);
}

volatile float seed = 1.25f;

int main(void) {
  float a = seed;
  show(weigh(a, 3, a + 1, 0, 1, -a, 6, 7, 8, a * a));
  show(a + __builtin_fmodf(a * 9, 2));
  call_back();
}
