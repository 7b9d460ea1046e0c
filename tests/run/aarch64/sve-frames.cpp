// Scalable slots beside realigned and dynamic ones, calls to and from GCC's code, and exceptions that
// pass through both.
// targets: aarch64
// cflags: -march=armv8.2-a+sve -fstack-clash-protection -fstack-protector-strong -fomit-frame-pointer
// host: qemu
// also: asm shared
#include <arm_sve.h>
#include "sve.h"

#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17)
#define MAKE(n) svint32_t v##n = svindex_s32(first + n, n); svbool_t p##n = svcmpgt(all, v##n, 9);
#define USE(n) sum = svmla_m(p##n, sum, sum, v##n);
#define MANY svint32x4_t, svint32x3_t, svint32x2_t, svint32_t, svint32_t, svbool_t, svbool_t, svbool_t, svbool_t, svbool_t, double

// These two are the peer's, which calls back.
svint32_t theirs(MANY);
long call_ours(int first);

APART static void touch(void *place) { __asm__ volatile("" : : "r"(place) : "memory"); }

APART static void spoil(int code) {
  __asm__ volatile("ptrue p4.b; pfalse p5.b; pfalse p15.b; dup z8.b, #1; dup z16.b, #2" ::: "p4", "p5", "p15", "z8", "z16");
  if (code) throw code;
}

APART svint32_t ours(svint32x4_t a, svint32x3_t b, svint32x2_t c, svint32_t d, svint32_t e, svbool_t p, svbool_t q, svbool_t r,
                     svbool_t s, svbool_t t, double x) {
  spoil(x < 0);
  d = svmla_m(p, svsub_m(q, svget4(a, 3), svget3(b, 2)), svget2(c, 1), d);
  return svadd_m(t, svmul_m(s, sveor_m(r, d, e), 3), (int)x);
}

APART static svint32_t catching(svint32_t value) {
  try { spoil(1); } catch (int code) { return svadd_x(svptrue_b8(), value, code); }
  return value;
}

APART static long crowded(int first) {
  svbool_t all = svptrue_b8();
  EACH(MAKE)
  svint32_t sum = theirs(svcreate4(v0, v1, v2, v3), svcreate3(v4, v5, v6), svcreate2(v7, v8), v9, v10, p0, p1, p2, p3, p4, 7);
  sum = catching(sum);
  EACH(USE)
  spoil(0);
  EACH(USE)
  return svaddv(all, sum);
}

template <int align> APART static long mixed(int count) {
  alignas(align) char fixed[5000];
  svint32_t vector = svindex_s32(count, 3);
  svbool_t mask = svwhilelt_b32(0, count);
  memset(fixed, count, sizeof fixed), touch(fixed), touch(&vector), touch(&mask);
  __asm__("" : "+m"(((int *)&vector)[1]));
  long sum = ((int *)&vector)[2] + (uintptr_t)fixed % align;
  for (int round = 0; round < 2; round++) {
    char dynamic[count * 100];
    memset(dynamic, 1, sizeof dynamic), touch(dynamic);
    sum += svaddv(mask, vector) + dynamic[round] + fixed[4999];
    printf("%d %d %d %d %d %d %d %d %ld\n", 1, 2, 3, 4, 5, 6, 7, 8, sum);
  }
  return sum;
}

// The unwinder must give back the doubles that this keeps in `d8` and up.
APART static double unwinding(double a, double b) {
  svbool_t all = svptrue_b8();
  svint32_t v = svdup_s32(1);
  try {
    ours(svcreate4(v, v, v, v), svcreate3(v, v, v), svcreate2(v, v), v, v, all, all, all, all, all, -1);
  } catch (int code) {
    return a * b + code;
  }
  return 0;
}

static void test(void) {
  static volatile int three = 3;
  printf("%ld %ld\n", crowded(three), call_ours(three));
  printf("%ld\n", mixed<16>(three));
  printf("%ld\n", mixed<128>(three));
  printf("%g\n", unwinding(three, 2.5));
}
