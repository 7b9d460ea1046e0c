// $gp and the arguments must be found again in frames that are large, realigned and dynamic.
// targets: mips mipsel mips64el
// also: static

int printf(const char *, ...);
#define OPAQUE __attribute__((noinline))

int total;

OPAQUE int touch(volatile char *bytes, unsigned long alignment) {
  bytes[0] = 1;
  return total += (unsigned long)bytes % alignment + 1;
}

OPAQUE int large(int a, int b, int c, int d, int on_stack, double real) {
  char bytes[100000];
  return touch(bytes, 1) + touch(bytes + 99999, 1) + total + on_stack + real;
}

OPAQUE int realigned(int n, int b, int c, int d, int on_stack) {
  _Alignas(64) char fixed[70000];
  int sum = touch(fixed, 64);
  for (int i = 1; i < 3; i++) {
    _Alignas(32) char dynamic[n * i];
    sum += touch(dynamic, 32) + large(1, 2, 3, 4, i, sum) + dynamic[0];
  }
  return sum + total + on_stack + fixed[0];
}

OPAQUE void *returns_to(void) {
  char bytes[40000];
  touch(bytes, 1);
  return __builtin_return_address(0);
}

int main(void) {
  int sum = realigned(100, 0, 0, 0, 7);
  unsigned long distance = (char *)returns_to() - (char *)main;
  printf("%d %d\n", sum, distance < 1000);
}
