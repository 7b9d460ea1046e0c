// Constants, addresses and a jump table, in code that holds no data.
// targets: cortex_m4
// cflags: -mexecute-only
// also: asm sections
#include <stdio.h>

volatile unsigned words[300];
volatile float real = 2.5f;

__attribute__((noinline)) unsigned choose(int index) {
  switch (index) {
  case 0: return words[1] + 0x12345678;
  case 1: return words[299] ^ 0x00ff0001;
  case 2: return words[2] * 0x1234;
  case 3: return real * 1234.567f;
  case 4: return words[0] = 0x81000000;
  case 6: return words[0] - 0x10100;
  }
  return 7;
}

int main(void) {
  volatile char large[70000];
  large[69999] = words[2] = 3;
  for (int index = -1; index < 8; index++) printf("%x\n", choose(index) + large[69999]);
}
