// All that measures code must stay right when the linker shortens the calls in it.
// targets: riscv64
// also: asm static shared sections lld
#include <cstdint>
#include <cstdio>
#include <cstring>

#define OPAQUE __attribute__((noinline))
#define TEN(code) code code code code code code code code code code

static int count;
thread_local int own __attribute__((tls_model("initial-exec")));
volatile double source = 0.1;

// Counts the calls that have become `jal`.
OPAQUE static void step() {
  uint32_t call;
  memcpy(&call, (char *)__builtin_return_address(0) - 4, 4);
  count += (call & 0x7f) == 0x6f;
}

OPAQUE static void raise_if(int n) {
  if (n)
    throw n;
}

struct Noisy {
  int number;
  ~Noisy() { printf("%d at %d\n", number, count); }
};

OPAQUE __attribute__((aligned(64))) static double unwinds(int n) {
  if (n == 7)
    return source;
  double kept = source * 3;
  TEN(step();)
  Noisy first{1};
  raise_if(n == 1);
  TEN(TEN(step(); step(); step(); own++;))
  Noisy second{2};
  raise_if(n == 2);
  return kept;
}

OPAQUE __attribute__((aligned(256))) static int switches(int n) {
  switch (n) {
  case 0: step();
  case 1: step(); step(); break;
  case 2: TEN(step();) return 5;
  case 3: step(); return 6;
  case 4: TEN(TEN(step(); step(); step(); step(); step(); step();))
  }
  static const int offsets[] = {int((char *)&&even - (char *)&&even), int((char *)&&odd - (char *)&&even)};
  goto *((char *)&&even + offsets[n & 1]);
even:
  TEN(step();)
odd:
  __asm__ volatile(".p2align 4");
  return count;
}

OPAQUE static int assembled(int n) {
  try {
    TEN(step();)
    __asm__ volatile("addi %0, %0, 1" : "+r"(n));
    raise_if(n);
  } catch (int thrown) {
    return thrown;
  }
  return 0;
}

int main() {
  double a = source + 1, b = source + 2;
  for (int n = 0; n < 3; n++) {
    try {
      printf("%g\n", unwinds(n));
    } catch (int) {
      printf("caught with %g %g\n", a, b);
    }
  }
  for (int n = 0; n < 6; n++)
    printf("%d\n", switches(n));
  volatile uintptr_t addresses[] = {(uintptr_t)unwinds, (uintptr_t)switches};
  printf("%d %d\n", int(addresses[0] % 64), int(addresses[1] % 256));
  printf("%d %d %d\n", assembled(3), own, count > 1000);
}
