// A function that goes through GNU `as`, beside one that does not.
// targets: x86_64 aarch64 thumbv7 mips mips64el riscv64
// cflags: -gdwarf-4
// step: padded 4
int plain(int value) {
  int next = value + 1;
  return next; // stop
}

int padded(int value) {
  int before = value * 2;
  __asm__ volatile(".rept 100\nnop\n.endr");
  {
    int after = before + 1;
    before = after * 3;
    __asm__ volatile("nop");
    return plain(after) + before; // stop
  }
}

int main(void) {
  return padded(3) - 29;
}
