// Large, realigned and dynamic frames, with probes and signed return addresses, and exceptions that
// unwind through them.
// targets: aarch64
// cflags: -fstack-clash-protection -mbranch-protection=pac-ret+b-key+leaf -fomit-frame-pointer
// also: asm
#include <cstdint>
#include <cstdio>

#define NOINLINE __attribute__((noinline))

volatile int size = 10000;
volatile double scale = 1.5;

NOINLINE void fill(volatile char *bytes, int count, bool fails) {
  bytes[0] = 1;
  bytes[count - 1] = 2;
  if (fails)
    throw count;
}

template <int Bytes, int Align> NOINLINE int fixed(bool fails) {
  alignas(Align) volatile char bytes[Bytes];
  volatile long above[3] = {3, 4, 5};
  fill(bytes, Bytes, fails);
  return bytes[0] + bytes[Bytes - 1] + above[2] + (uintptr_t)bytes % Align;
}

NOINLINE long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
  return a + b + c + d + e + f + g + h + i * j;
}

// It leaves nothing in x19, where its caller keeps a base pointer.
__attribute__((preserve_none)) NOINLINE long forgetful(bool fails) {
  long a = size, b = size, c = size;
  volatile char byte;
  fill(&byte, 1, fails);
  return a * b + c;
}

NOINLINE long dynamic(bool fails) {
  alignas(128) volatile char fixed[300];
  fill(fixed, 300, false);
  long sum = 0;
  for (int round = 0; round < 3; round++) {
    auto *bytes = (volatile char *)__builtin_alloca_with_align(size, 512);
    fill(bytes, size, false);
    sum += many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10) + bytes[0] + (uintptr_t)bytes % 64;
    try {
      sum += forgetful(round == 1);
    } catch (int) {
    }
    sum += fixed[299];
  }
  fill(fixed, 300, fails);
  return sum;
}

template <class Result> NOINLINE void both_ways(Result (*function)(bool)) {
  double kept = scale * 3;
  long also = size * 7;
  try {
    printf("%ld ", (long)function(false));
    function(true);
  } catch (int count) {
    printf("%d %g %ld\n", count, kept, also);
  }
}

NOINLINE void *caller() { return __builtin_return_address(0); }

int main() {
  both_ways(fixed<200, 8>);
  both_ways(fixed<5000, 16>);
  both_ways(fixed<70001, 1>);
  both_ways(fixed<3000, 4096>);
  both_ways(fixed<2000003, 64>);
  both_ways(dynamic);
  printf("%d\n", (uintptr_t)caller() - (uintptr_t)main < 4096);
}
