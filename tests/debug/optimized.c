// At each call of `observe`, what a debugger shows of the optimised program must be what it shows
// of the unoptimised one. At `-O2` it must show the variables that follow `shown:`.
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

// Every target passes the last of these on the stack.
__attribute__((noinline)) int many(int a, int b, int c, int d, int e, int f, int g, int h,
                                   short late, long later) {
  sink = a + b + c + d + e + f + g + h + late + later;
  observe(); // shown: late later
  return source;
}

#ifdef __SIZEOF_INT128__
typedef __int128 Pair;
#else
typedef long long Pair;
#endif

__attribute__((noinline)) Pair widened(int seed) {
  return ((Pair)source << (4 * sizeof(Pair))) * seed + source;
}

__attribute__((noinline)) int two_registers(int seed) {
  Pair doubled = widened(seed);
  sink = 1, sink = 2;
  observe(); // shown: doubled
  return doubled / source >> 3;
}

__attribute__((noinline)) long computed(long left, long right, unsigned narrow) {
  long apart = left - right, mixed = (left ^ right) + left;
  unsigned long long wrapped = narrow + 9u;
  unsigned top = narrow >> 28;
  sink = wrapped * source >> 20;
  observe(); // shown: apart mixed
  sink = top;
  return left * source + right + narrow;
}

__attribute__((noinline)) int partly_stale(int seed) {
  struct { int kept, stale, also_kept; } three = {seed, 1, 4};
  change(&three.kept);
  three.stale = 6;
  observe(); // shown: kept also_kept
  three.stale = 7;
  change(&three.stale);
  observe(); // shown: stale
  return three.also_kept;
}

// No instruction reads the first PHI of `chosen`. It is only passed to the second.
__attribute__((noinline)) int handed_on(int count) {
  int chosen = source;
  if (count > 2) chosen = source * 7, sink = 1;
  observe(); // shown: chosen
  if (source > 9) chosen = source, sink = 2;
  return chosen;
}

int main(void) {
  sink = many(1, 2, 3, 4, 5, 6, 7, 8, -source, source * 1000);
  sink = two_registers(source);
  sink = computed(source, 10 * source, -source);
  sink = partly_stale(source);
  sink = handed_on(source);
  sink = loops(source, source - 5);
  sink = memory(source);
  sink = pressure(-source, source * 3000000000LL, source / 2.0);
  sink = scaled(7, source) + scaled(source, 2);
  return 0;
}
