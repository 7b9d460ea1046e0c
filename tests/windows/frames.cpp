// triples: gnu msvc
// Frames that `llc` cannot build, or that only a runtime reads: an `alloca` within a catch, and a
// `longjmp` that unwinds.
extern "C" {
int printf(const char *, ...);
__attribute__((returns_twice)) int mark(void *buffer, void *frame) __asm__("_setjmp");
[[noreturn]] void longjmp(void *buffer, int value);
}

__attribute__((noinline)) void fail(int value) { throw value; }
__attribute__((noinline)) void show(const char *name, int *memory, int alignment) {
  printf("%s %d %d\n", name, *memory, (int)((unsigned long long)memory % alignment));
}

__attribute__((noinline)) void grow(int bytes) {
  alignas(128) int aligned[4] = {1};
  int *outer = (int *)__builtin_alloca(bytes);
  *outer = 2;
  try {
    fail(3);
  } catch (int first) {
    int *inner = (int *)__builtin_alloca(bytes * first);
    *inner = first;
    try {
      fail(4);
    } catch (int second) {
      show("inner", inner, 16), show("aligned", aligned, 128);
      *outer += second;
    }
    show("inner", inner, 16);
  }
  show("outer", outer, 16);
}

alignas(16) char buffer[256];
__attribute__((noinline)) void leap(int depth) {
  volatile double kept = depth;
  if (depth == 0) longjmp(buffer, 5);
  leap(depth - 1);
  kept = kept + 1;
}

int main() {
  grow(5000);
  if (int value = mark(buffer, __builtin_frame_address(0))) return printf("back %d\n", value), 0;
  leap(3);
}
