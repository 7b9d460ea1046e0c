// triples: gnu msvc
// cflags: -fcommon
// Calls between two compilers' code.
int printf(const char *, ...);

typedef float Floats __attribute__((vector_size(16)));
typedef double Wide __attribute__((vector_size(32)));
typedef struct { double x, y, z; } Point;
typedef struct { Floats a, b; } Pair;
typedef struct { int words[2000]; } Large;

#ifdef _MSC_VER
char tentative[32];
#else
__attribute__((aligned(32))) char tentative[3];
#endif

double sum(int count, ...);
double unprototyped();
Wide wide(int first, Wide a, Floats b, Wide c);
__int128 divide(int first, __int128 a, __int128 b, double scale);
long double extended(long double a, int b, long double c);
Point __vectorcall spread(int a, Point b, float c, long long d, Floats e, double f, int g, double h);
Pair __vectorcall paired(Pair a, Pair b, float c);
__attribute__((sysv_abi)) double foreign(int count, ...);
int deep(Large large, int bytes);

#if PEER
double sum(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  double total = 0;
  while (count--) total = total * 2 + (count % 2 ? __builtin_va_arg(list, int) : __builtin_va_arg(list, double));
  return total;
}
double unprototyped(double a, int b, double c) { return a * b - c; }
Wide wide(int first, Wide a, Floats b, Wide c) { return a * c + first + b[2]; }
__int128 divide(int first, __int128 a, __int128 b, double scale) {
  return a / b + a % b + first + (__int128)(scale * (double)a);
}
long double extended(long double a, int b, long double c) { return __builtin_fmod(a * b, c); }
Point __vectorcall spread(int a, Point b, float c, long long d, Floats e, double f, int g, double h) {
  return (Point){b.x * a + c, b.y * d + e[3], b.z * f + g * h};
}
Pair __vectorcall paired(Pair a, Pair b, float c) { return (Pair){a.a * b.b + c, a.b - b.a}; }
__attribute__((sysv_abi)) double foreign(int count, ...) {
  volatile char page[9000];
  page[0] = count;
  return sum(1, 0.25) + page[0];
}
int deep(Large large, int bytes) {
  volatile char fixed[70000], *more = __builtin_alloca(bytes);
  fixed[0] = 1, more[0] = 2, tentative[1] = 4;
  return large.words[1999] + fixed[0] + more[0];
}
#else
int main(void) {
  printf("%g %g\n", sum(7, 1.5, 2, 3.5, 4, 5.5, 6, 7.5), unprototyped(1.5, 4, 0.25));
  Floats floats = {1, 2, 3, 4};
  Wide product = wide(1, (Wide){1, 2, 3, 4}, floats, (Wide){5, 6, 7, 8});
  printf("%g %g\n", product[0], product[3]);
  __int128 quotient = divide(1, (__int128)12345 << 70, 1000003, 0.5);
  printf("%x %x\n", (unsigned)(quotient >> 64), (unsigned)quotient);
  printf("%g\n", (double)extended(2.5, 7, 4));
  Point point = spread(2, (Point){1, 2, 3}, 0.5f, 3, floats, 5, 6, 7);
  Pair pair = paired((Pair){floats, floats * 2}, (Pair){floats * 3, floats * 4}, 0.5f);
  printf("%g %g %g %g %g\n", point.x, point.y, point.z, pair.a[1], pair.b[3]);
  printf("%g\n", foreign(2, 1.0) + point.x);
  static Large large = {.words[1999] = 30};
  int total = deep(large, 200000);
  printf("%d %d %d\n", total, tentative[1], (int)((volatile long long){(long long)tentative} % 32));
}
#endif
