// Thread-local variables, in DWARF 4. Under QEMU a debugger cannot find them.
// targets: x86_64
// cflags: -gdwarf-4
// ldflags: -pthread
_Thread_local long first = 11;
static _Thread_local struct { char tag; int value; } second = {'s', 22};

int main(void) {
  static _Thread_local int third;
  third = first + second.value;
  return third - 33; // stop: p first; p second
}
