// An FPU without double precision computes `float`, and only carries `double`.
// targets: armv7 thumbv7
// cflags: -mfpu=fpv4-sp-d16
// also: asm
#include <math.h>
#include <stdio.h>

volatile float singles[] = {0, -1.5f, 3e9f, 0x1.fffffep23f, 1e-40f};
volatile double doubles[] = {0.1, 2.5, 4e9, 0x1.0000001p0, 1e15};

struct Three {
  double a, b, c;
};

__attribute__((noinline)) struct Three spread(float a, double b, float c, struct Three d, struct Three e, double f) {
  return (struct Three){a + b * e.a, c < f ? d.b / e.c : -f, fabs(d.c - e.b) + sqrt(d.a)};
}

int main(void) {
  for (int i = 0; i < 5; i++) {
    float s = singles[i];
    double d = doubles[i];
    struct Three t = spread(s, d, s * 3, (struct Three){d, 2, s}, (struct Three){4, d, 8}, d - 1);
    printf("%a %a %a %a %a\n", t.a, t.b, t.c, (float)d * s, fmaf(s, s, 1));
    printf("%lld %llu %u\n", (long long)s, (unsigned long long)d, (unsigned)fabsf(s));
    printf("%a %a %a\n", (float)((long long)d + 1), (float)(unsigned long long)d, (double)(i - 2));
  }
}
