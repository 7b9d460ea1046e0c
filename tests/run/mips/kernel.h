// What kernels and boot loaders are: code at a fixed address that has no GOT and no C library.

static long system_call(long number, long a, const void *b, long c) {
  register long v0 __asm__("$2") = number + (sizeof(long) == 8 ? 5000 : 4000);
  register long a0 __asm__("$4") = a, a2 __asm__("$6") = c;
  register const void *a1 __asm__("$5") = b;
  __asm__ volatile("syscall"
                   : "+r"(v0)
                   : "r"(a0), "r"(a1), "r"(a2)
                   : "$1", "$3", "$7", "$8", "$9", "$10", "$11", "$12", "$13", "$14", "$15", "$24",
                     "$25", "hi", "lo", "memory");
  return v0;
}

// Linux keeps the current thread in $gp, so no function may change or use it.
#define SET_GP(value) __asm__ volatile("move $28, %0" : : "r"(value))
#define GET_GP(value) __asm__ volatile("move %0, $28" : "=r"(value))

static char line[70000];
int length, small = 10;
volatile double scale = 0.3;

__attribute__((noinline)) void put(long number) {
  for (; number; number /= small)
    line[40000 + length++] = "0123456789"[number % small];
  line[40000 + length++] = '\n';
}

__attribute__((noinline)) void pick(int which) {
  switch (which) {
  case 0: return put(length + 1);
  case 1: return put(scale * 1234.567);
  case 2: small = 7; break;
  case 3: put(small * 1001); break;
  case 4: length--; break;
  }
}
void (*volatile pointer)(int) = pick;

void start(void) {
  long kept;
  SET_GP(4321l);
  for (int which = 0; which < 6; which++)
    pointer(which);
  GET_GP(kept);
  put(kept);
  system_call(sizeof(long) == 8 ? 1 : 4, 1, line + 40000, length);
  system_call(sizeof(long) == 8 ? 58 : 1, 0, 0, 0);
}
