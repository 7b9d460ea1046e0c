// levels: O2
// Functions that return before their prologue, and unwinding through the same ones once they have not.
// llc -O0 for AArch64 loses the index before the landing pad, so the output is stored.
#include <cstdio>
#include <initializer_list>

#define KEPT __attribute__((noinline))

struct Noisy {
  int id;
  ~Noisy() { std::printf("drop %d\n", id); }
};

KEPT long check(long value) {
  if (value > 1000) throw value;
  return value + 1;
}

KEPT long cached(long *cache, long a, long b) {
  if (*cache != 0) return *cache + a;
  return *cache = check(a) * b + check(b) - a;
}

KEPT long two_ways_in(long a, long b, long c) {
  if (a < 0) return b;
  if (a == 0) return c;
  if (a & 1) return check(b) + c;
  return check(c) * b;
}

KEPT long loop_first(const long *values, long count, long wanted) {
  long at = 0;
  while (at < count && values[at] != wanted) at++;
  if (at == count) return -1;
  Noisy noisy{int(at)};
  return check(wanted) + at + count;
}

KEPT long loop_after(long count, long value) {
  if (count == 0) return value;
  do value = check(value) * 3;
  while (--count);
  return value;
}

KEPT double halve(double value, int times) { return times == 0 ? value : halve(value, times - 1) / 2 + value; }

int main() {
  static const long values[] = {5, 70, 2000, 9};
  long total = 0;
  for (long n : {-1, 0, 1, 2, 9, 2000}) {
    long cache = n & 1;
    try {
      total += cached(&cache, n, 4) + two_ways_in(n, 7, 11) + long(halve(n, n & 7));
    } catch (long thrown) {
      total -= thrown;
    }
    try {
      total += loop_first(values, 4, n) * 5 + loop_after(n & 15, n);
    } catch (long thrown) {
      total ^= thrown;
    }
    std::printf("%ld %ld\n", n, total);
  }
}
