// triples: msvc
// cflags: -fstack-protector-strong
// Structured exceptions from the hardware, and a stack cookie.
int printf(const char *, ...);

__attribute__((noinline)) int read(volatile int *at) { return *at; }
__attribute__((noinline)) int divide(volatile int a, volatile int b) { return a / b; }

int nested(int by) {
  _Alignas(64) int seen[2] = {0, 0};
  // Wine tells only the filter.
  unsigned long code = 0;
  __try {
    __try {
      __try {
        return divide(10, by) + read(0);
      } __finally {
        printf("finally %d %d\n", __abnormal_termination(), seen[0]);
      }
    } __except (seen[0]++, __exception_code() == 0xc0000094) {
      printf("division\n");
      read(0);
    }
  } __except (code = __exception_code(), seen[1] = (unsigned long long)seen % 64 + 5, 1) {
    printf("outer %lx\n", code);
  }
  return seen[0] * 10 + seen[1];
}

__attribute__((noinline)) void fill(int bytes) {
  volatile char buffer[16];
  for (int at = 0; at < bytes; at++) buffer[at] = 1;
}

int main(void) {
  printf("%d\n", nested(0));
  printf("%d\n", nested(2));
  volatile int bytes = 16;
  fill(bytes);
  printf("intact\n");
  fill(bytes + 24);
  printf("not found\n");
}
