// Reaches most of the instruction table, so that each CPU and floating-point mode can be run.

int printf(const char *, ...);
#define OPAQUE __attribute__((noinline))

struct __attribute__((packed)) packed { char c; int word; short half; double real; };
struct tail { char bytes[3]; };

volatile double doubles[] = {0.0, -1.5, 0.1, 3e9, __builtin_inf(), __builtin_nan("")};
volatile int ints[] = {0, 1, -1, 32767, 32768, -32769, 0x12345678, -0x7fffffff};
static struct packed unaligned[2];
static _Thread_local int per_thread = 3;
int counter;

OPAQUE static int order(double a, double b) {
  float x = a, y = b;
  return (a < b) | (a <= b) << 1 | (a == b) << 2 | !(a > b) << 3 | !(a >= b) << 4 |
         __builtin_isunordered(a, b) << 5 | (x < y) << 6 | (x != y) << 7 | !(x <= y) << 8;
}

OPAQUE static double choose(int n, float a, double b, float c) {
  return (n > 5 ? a : c) + (a < c ? b : -b) + (n ? 2.0 : 0.25);
}

// More values live across the calls than there are saved registers.
OPAQUE static double crowd(float a, double b) {
  float c = a * 2, d = a + 3, e = a - 4, f = a / 8;
  double g = b * 5, h = b + 6, i = b - 7, j = b / 16;
  double k = choose(1, c, g, d);
  return choose(9, e, k, f) + c + d + e + f + g + h + i + j + __builtin_fabs(b);
}

OPAQUE static unsigned bits(int a, int b) {
  unsigned u = a, sum = (signed char)a + (short)b + (u >> 7 & 0x1ff) + (u & 0xfffff);
  sum = sum * 9 + __builtin_bswap32(u) + __builtin_rotateright32(u, b) + (u ? __builtin_clz(u) : 32);
  sum = sum * 7 + (b ? a / b + a % b + u / b + u % b : ~(a | b));
  sum += (a > 32767) + 2 * (u <= 32767) + 4 * (a == -32768) + 8 * (u >= -5u) + 16 * (a <= b);
  return sum + (unsigned)((long long)a * b >> 32) + (unsigned)((unsigned long long)u * sum >> 32);
}

OPAQUE static int tails(struct tail a, long long b, struct tail c) {
  return a.bytes[0] + 2 * a.bytes[2] + b + 3 * c.bytes[0] + 4 * c.bytes[2];
}

OPAQUE static int dispatch(int n) {
  switch (n) {
  case 0: return __atomic_fetch_add(&counter, 5, __ATOMIC_SEQ_CST);
  case 1: return __atomic_fetch_xor(&counter, 12, __ATOMIC_RELAXED);
  case 2: return __atomic_exchange_n(&counter, 7, __ATOMIC_ACQUIRE);
  case 3: return __sync_val_compare_and_swap(&counter, 6, 1);
  case 4: return __sync_val_compare_and_swap(&counter, 7, 2);
  case 5: return per_thread += counter;
  default: return -1;
  }
}

int main(void) {
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 6; j++)
      printf("%x%c", order(doubles[i], doubles[j]), j == 5 ? '\n' : ' ');
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++)
      printf("%x%c", bits(ints[i], ints[j]), j == 7 ? '\n' : ' ');
  printf("%a %d %u\n", crowd(doubles[1], doubles[2]), (int)doubles[1], (unsigned)doubles[3]);
  printf("%a %a\n", (double)ints[5], (float)(unsigned)ints[2]);
  volatile struct packed *p = &unaligned[ints[1]];
  p->word = ints[6], p->half = ints[5], p->real = doubles[2];
  printf("%x %d %a\n", p->word, p->half, p->real);
  struct tail t = {{ints[1], 2, 3}};
  printf("%d\n", tails(t, ints[3], t));
  for (int i = 0; i < 7; i++)
    printf("%d\n", dispatch(i));
}
