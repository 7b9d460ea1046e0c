#pragma GCC target("+sve")
#include <arm_sve.h>

svint32_t ours(svint32x4_t, svint32x3_t, svint32x2_t, svint32_t, svint32_t, svbool_t, svbool_t, svbool_t, svbool_t, svbool_t, double);

svint32_t theirs(svint32x4_t a, svint32x3_t b, svint32x2_t c, svint32_t d, svint32_t e, svbool_t p, svbool_t q, svbool_t r,
                 svbool_t s, svbool_t t, double x) {
  return svadd_m(t, ours(a, b, c, e, d, t, s, r, q, p, x + 1), svsub_m(s, svget4(a, 0), e));
}

// It counts on the callee to keep these registers whole.
long call_ours(int first) {
  svbool_t all = svptrue_b8();
  register svint32_t low __asm__("z8") = svindex_s32(first, 1), high __asm__("z16") = svindex_s32(first, 5);
  register svbool_t some __asm__("p5") = svwhilelt_b32(0, first), others __asm__("p15") = svnot_z(all, some);
  __asm__("" : "+w"(low), "+w"(high), "+Upa"(some), "+Upa"(others));
  svint32_t v = svindex_s32(2, first);
  v = ours(svcreate4(v, v, v, v), svcreate3(v, v, v), svcreate2(v, v), v, v, all, all, all, all, all, 2);
  __asm__("" : "+w"(low), "+w"(high), "+Upa"(some), "+Upa"(others), "+w"(v));
  return svaddv(all, v) + svaddv(some, low) * 7 + svaddv(others, svadd_x(all, low, high));
}
