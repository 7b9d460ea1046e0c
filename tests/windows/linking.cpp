// triples: gnu msvc
// cflags: -fno-threadsafe-statics -fno-ms-tls-guards
// Comdats, constructors, weak symbols, threads and inline assembly.
extern "C" {
int printf(const char *, ...);
void *CreateThread(void *, unsigned long long, unsigned (*)(void *), void *, unsigned, unsigned *);
unsigned WaitForSingleObject(void *, unsigned);
}

extern int numbers[4];
extern thread_local int own;
int note(int), from_peer(int);

inline int shared_start = note(50);

__attribute__((noinline)) inline int choose(int key) {
  static int calls;
  switch (key) {
  case 0: return note(++calls);
  case 1: return numbers[calls];
  case 2: return calls++ * 3;
  case 3: return note(numbers[1]);
  case 4: return shared_start;
  default: return -1;
  }
}

#if PEER
int numbers[4] = {1, 2, 3, 4};
thread_local int own = 7;
int note(int value) { return printf("note %d\n", value), value; }
int from_peer(int key) { return choose(key); }
int replaced() { return 2; }
#else
__attribute__((weak)) int replaced() { return 1; }
__attribute__((weak)) int kept() { return 3; }
__attribute__((weak)) int missing();
static thread_local long long zeroed[3];

__attribute__((constructor(300))) void second() { note(2); }
__attribute__((constructor(150))) void first() { note(1); }
__attribute__((constructor(500))) void third() { note(3); }

unsigned in_thread(void *) {
  own += 10;
  return printf("thread %d %d\n", own, (int)zeroed[2]);
}

// The assembler makes this function's code and its unwind data.
__attribute__((noinline)) int assembled(int value) {
  asm("imull $3, %0" : "+r"(value) : : "rbx", "xmm7");
  own += numbers[3];
  if (value > 10) throw value;
  return value + choose(2);
}

int main() {
  for (int key = 0; key < 6; key++) printf("%d\n", key % 2 ? from_peer(key) : choose(key));
  printf("weak %d %d %d\n", replaced(), kept(), missing ? missing() : 0);
  own++, zeroed[2] = 9;
  WaitForSingleObject(CreateThread(0, 0, in_thread, 0, 0, 0), ~0u);
  try {
    printf("assembled %d\n", assembled(2));
    assembled(5);
  } catch (int value) {
    asm volatile("negl %0" : "+m"(value));
    printf("caught %d, own %d %d\n", value, own, (int)zeroed[2]);
  }
}
#endif
