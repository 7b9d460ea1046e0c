// A handler keeps every register, whatever it calls.
// targets: riscv32 rv32e rv32d rv64f
// levels: O1
#include <stdio.h>

volatile int traps, inputs[24] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20};
volatile float real = 1.5f;

__attribute__((noinline)) void note(void) {
  char text[40];
  traps += snprintf(text, sizeof text, "%d %g", traps, real * 3);
}

static inline void skip_the_trap(void) {
  unsigned long place;
  __asm__ volatile("csrr %0, mepc" : "=r"(place));
  __asm__ volatile("csrw mepc, %0" : : "r"(place + 4));
}

__attribute__((interrupt, aligned(4))) void calls(void) {
  volatile char large[5000];
  large[4999] = 1;
  skip_the_trap();
  note();
}

__attribute__((interrupt, aligned(4))) void leaf(void) {
  skip_the_trap();
  traps += inputs[0] + inputs[1] + inputs[2];
}

__attribute__((noinline)) int interrupted(void (*handler)(void)) {
#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15) F(16) F(17) F(18) F(19)
#define READ(n) int whole##n = inputs[n]; float real##n = real;
#define USE(n) sum = 3 * sum + whole##n + (int)(real##n * n);
  unsigned sum = 0;
  EACH(READ)
  __asm__ volatile("csrrw %0, mtvec, %0; ecall; csrw mtvec, %0" : "+r"(handler) : : "memory");
  EACH(USE)
  return sum;
}

int main(void) {
  int first = interrupted(calls), second = interrupted(leaf);
  printf("%d %d %d\n", first, second, traps);
}
