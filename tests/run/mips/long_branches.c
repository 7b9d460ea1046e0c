// Branches over more than 128 KiB, in a leaf function and with a frame beyond 16-bit offsets.
// targets: mips mips64el
// levels: O0
// also: asm static

int printf(const char *, ...);

// Each store is far from the stack pointer and has a wide constant, so it takes five instructions.
#define S1 far[0] = 0x12345678;
#define S8 S1 S1 S1 S1 S1 S1 S1 S1
#define S64 S8 S8 S8 S8 S8 S8 S8 S8
#define S512 S64 S64 S64 S64 S64 S64 S64 S64
#define S7168 S512 S512 S512 S512 S512 S512 S512 S512 S512 S512 S512 S512 S512 S512

static int leaf(int rounds) {
  volatile char near[40000];
  volatile int far[10000];
  int taken = 0;
  near[0] = 1;
  do {
    if (rounds & 1) {
      S7168
      taken += far[0] & 0xff;
    }
  } while (--rounds > 0);
  return taken + near[0];
}

int main(void) { printf("%d %d\n", leaf(2), leaf(5)); }
