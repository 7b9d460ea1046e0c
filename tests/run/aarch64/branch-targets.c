// Without a C library every object has the BTI property, so QEMU faults on an indirect branch to an
// instruction that is not marked.
// targets: aarch64
// cflags: -mbranch-protection=standard -ffreestanding -fno-stack-protector
// ldflags: -nostdlib -static
volatile int input, output;

static int twice(int value) { return 2 * value; }
int (*volatile pointer)(int) = twice;

__attribute__((noinline)) int jump_to(int value) { __attribute__((musttail)) return pointer(value); }

__attribute__((noinline)) static void choose(int value) {
  switch (value) {
  case 0: output += 3; break;
  case 1: output *= 5; break;
  case 2: output ^= 9; break;
  case 3: output <<= 1; break;
  case 4: output -= 2; break;
  case 5: output = pointer(output); break;
  }
}

static void computed(void) {
  static void *volatile labels[] = {&&add, &&done};
  goto *labels[input];
add:
  output += 1;
  goto *labels[input + 1];
done:;
}

int run(void) {
  for (int i = input; i < 6; i++)
    choose(i);
  computed();
  return jump_to(output) != 42;
}
