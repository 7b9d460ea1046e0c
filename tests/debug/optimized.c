// At each call of `observe`, what a debugger shows of the optimised program must be what it shows
// of the unoptimised one.
struct pair { int low, high; };
volatile int source = 3, sink;

__attribute__((noinline)) void observe(void) { sink = 0; }
__attribute__((noinline)) void change(int *place) { *place += source; }

static int scaled(int factor, int value) {
  int product = factor * value;
  observe();
  return product + value;
}

__attribute__((noinline)) int loops(int count, short step) {
  int total = 0, stage = 1;
  observe();
  for (int i = 0; i < count; i++) {
    total += i * step + source;
    observe();
    if (i & 1) {
      stage = 2;
      sink = total;
      observe();
    }
  }
  observe();
  stage = 3;
  observe();
  return total + stage;
}

__attribute__((noinline)) int memory(int seed) {
  int escaped = 5, dead_store = 1;
  struct pair pair = {7, seed};
  change(&escaped);
  observe();
  pair.low = escaped;
  change(&dead_store);
  dead_store = 8;
  observe();
  dead_store = 9;
  change(&dead_store);
  return pair.low + pair.high;
}

// More values than any target has registers.
__attribute__((noinline)) long pressure(signed char tiny, long long wide, double real) {
  long a = source + 1, b = source * 5, c = source - 9, d = source << 4, e = source ^ 77;
  long f = a * source, g = b * source, h = c * source, i = d * source, j = e * source;
  long k = f + source, l = g + source, m = h + source, n = i + source;
  observe();
  a = n - source;
  observe();
  return a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j ^ k ^ l ^ m ^ n ^ tiny ^ wide ^ (long)real;
}

int main(void) {
  sink = loops(source, source - 5);
  sink = memory(source);
  sink = pressure(-source, source * 3000000000LL, source / 2.0);
  sink = scaled(7, source) + scaled(source, 2);
  return 0;
}
