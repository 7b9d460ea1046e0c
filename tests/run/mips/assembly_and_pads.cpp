// GNU `as` gives these functions unwind tables with absolute pointers, which lld would refuse.
// targets: mips mips64el mips64
// also: lld

extern "C" int printf(const char *, ...);

[[gnu::noinline]] void raise(int number) {
  __asm__ volatile("addiu %0, %0, 1" : "+r"(number));
  throw number;
}

int main() {
  try {
    __asm__ volatile("nop");
    raise(4);
  } catch (int thrown) {
    printf("caught %d\n", thrown);
  }
}
