// Members of each family of `arm_sve.h`.
// targets: aarch64
// cflags: -march=armv8.6-a+sve2+sve2-bitperm
// host: qemu
// levels: O0 O1
// also: asm
#include <arm_sve.h>
#include "sve.h"

static union { int8_t s8[1024]; int16_t s16[512]; uint32_t u32[256]; int64_t s64[128]; } in;
static float f32[256];
static union { int8_t s8[512]; int16_t s16[256]; uint32_t u32[128]; float f32[128]; } out;

APART static void show(int line, svuint8_t value) {
  uint8_t bytes[64];
  svst1(svptrue_b8(), bytes, value);
  printf("%d %lx\n", line, digest(bytes, svcntb()));
}

#define V(value) show(__LINE__, svreinterpret_u8(value));
#define P(value) show(__LINE__, svdup_u8_z(value, 1));
#define N(value) printf("%d %.17g\n", __LINE__, (double)(value));
#define STORED(statement) statement; printf("%d %lx\n", __LINE__, digest(&out, sizeof out));
#define THREE(name, ...) V(name##_m(p, __VA_ARGS__)) V(name##_z(p, __VA_ARGS__)) V(name##_x(all, __VA_ARGS__))
#define INPUTS \
  svbool_t all = svptrue_b8(); \
  svint8_t b = svld1(all, in.s8), c = svld1_vnum(all, in.s8, 1); \
  svint16_t h = svld1_vnum(all, in.s16, 2), i = svld1_vnum(all, in.s16, 3); \
  svuint32_t u = svld1_vnum(all, in.u32, 4), v = svld1_vnum(all, in.u32, 5); \
  svint64_t d = svld1_vnum(all, in.s64, 6); \
  svfloat32_t f = svld1(all, f32), g = svld1_vnum(all, f32, 1); \
  svbool_t p = svcmpgt(all, b, -40), q = svcmplt(all, c, b);

APART static void integers(void) {
  INPUTS
  THREE(svadd, b, c) THREE(svsubr, h, 9) THREE(svdiv, u, v) THREE(svmulh, d, d) THREE(svmla, h, i, h)
  THREE(svasr, h, svreinterpret_u16(i)) THREE(svasrd, d, 63) V(svlsl_wide_m(p, b, 3)) V(svmad_m(p, u, v, u))
  V(svabs_m(c, p, b)) V(svclz_z(p, h)) V(svextb_z(p, d)) V(svrevh_z(p, u)) V(svqadd(b, c))
  V(svdot(svreinterpret_s32(u), b, c)) V(svdot_lane(d, h, i, 1)) V(svmmla(svreinterpret_s32(u), b, c))
  N(svaddv(p, b)) N(svaddv(p, u)) N(svmaxv(p, h)) N(sveorv(p, b))
  V(svqrdmulh(h, i)) V(svmul_lane(h, i, 7)) THREE(svrhadd, b, c) THREE(svrshr, h, 16) V(svsra(u, v, 5))
  V(svbsl(b, c, svneg_z(p, b))) V(svxar(u, v, 9)) V(svaddlt(b, c)) V(svmlalb(svreinterpret_s32(u), h, i))
  V(svqxtnt(b, h)) V(svrshrnb(u, 11)) V(svaddhnt(b, h, i)) V(svshllb(h, 15)) V(svadalp_m(p, h, b))
  V(svcadd(h, i, 270)) V(svcmla(h, i, h, 180)) V(svbext(u, v)) V(svhistcnt_z(p, u, u))
}

APART static void floats(void) {
  INPUTS
  THREE(svadd, f, g) THREE(svdivr, f, g) THREE(svmaxnm, f, 2.5f) THREE(svnmls, f, g, f) V(svmla_lane(f, g, f, 3))
  V(svrinta_z(p, f)) V(svsqrt_z(p, svabs_z(p, g))) V(svrecpe(f)) V(svcadd_m(p, f, g, 90)) V(svcmla_m(p, f, g, f, 270))
  V(svcvt_s32_z(p, f)) V(svcvt_f64_z(p, f)) V(svcvt_f16_z(p, u)) V(svcvt_f32_z(p, d)) V(svcvt_bf16_z(p, f))
  V(svcvtlt_f64_m(svdup_f64(1), p, f)) V(svbfdot(f, svcvt_bf16_z(all, f), svcvt_bf16_z(all, g)))
  N(svaddv(p, f)) N(svadda(p, 1.5f, f)) N(svminnmv(all, g)) P(svcmpge(p, f, g)) P(svaclt(p, f, g))
}

APART static void lanes(void) {
  INPUTS
  V(svdup_s16(in.s16[3])) V(svdup_f32_m(f, p, f32[2])) V(svdup_lane(h, 5)) V(svdupq_lane(u, 1)) V(svindex_s8(3, in.s8[0]))
  V(svdupq_lane(u, in.s8[0] & 1)) V(svdupq_s32(1, in.s8[1], 3, 4)) V(svinsr(f, 2.f)) V(svext(h, i, 3)) V(svsel(p, u, v))
  V(svzip2(b, c)) V(svuzp1(f, g)) V(svtrn2(h, i)) V(svrev(d)) V(svsplice(p, u, v)) V(svcompact(p, f)) V(svunpkhi(h))
  V(svtbl(u, svand_x(all, v, 7))) V(svtbl2(svcreate2(u, v), svand_x(all, v, 15))) V(svclasta(p, b, c))
  N(svlasta(p, h)) N(svlastb(p, f)) N(svclastb(svpfalse(), 5, b)) N(svcnth()) N(svcntw_pat(SV_MUL3)) N(svlen(d))
}

APART static void predicates(void) {
  INPUTS
  P(svptrue_b32()) P(svptrue_pat_b16(SV_VL5)) P(svwhilelt_b32(in.s8[0] & 3, 5)) P(svwhilege_b16((int64_t)4, (int64_t)1))
  P(svcmpeq(p, h, h)) P(svcmple_wide(p, b, 3)) P(svnand_z(all, p, q)) P(svsel(p, q, svnot_z(all, q))) P(svdup_b32(in.s8[0] & 1))
  P(svbrka_z(p, q)) P(svbrkb_m(q, p, q)) P(svbrkn_z(p, q, p)) P(svbrkpa_z(all, p, q)) P(svpfirst(p, q)) P(svpnext_b16(p, q))
  P(svzip1_b16(p, q)) P(svrev_b32(p)) P(svunpklo(p)) P(svmatch(p, b, c)) P(svwhilerw(in.s16, in.s16 + 3))
  N(svptest_any(p, q)) N(svptest_first(svptrue_b64(), q)) N(svptest_last(svptrue_b32(), p)) N(svcntp_b16(p, q))
}

APART static void memory(void) {
  INPUTS
  svuint32_t at = svand_x(all, u, 31);
  V(svld1(p, in.s16 + 1)) V(svld1sb_s32(p, in.s8)) V(svld1uh_u64(p, (uint16_t *)in.s16)) V(svld1rq(p, f32)) V(svldnt1(p, in.u32))
  V(svget2(svld2(p, in.s16), 1)) V(svget3(svld3(p, f32), 2)) V(svget4(svld4_vnum(p, in.s8, 4), 3))
  V(svld1_gather_index(p, f32, at)) V(svld1sh_gather_offset_s32(p, in.s16, svreinterpret_s32(at)))
  V(svld1_gather_index_s64(p, svindex_u64((uint64_t)in.s64, 16), 3))
  svsetffr();
  V(svldff1(p, in.s8)) V(svldnf1sh_s32(p, in.s16)) V(svldff1_gather_index(p, in.u32, at)) P(svrdffr_z(q))
  svprfw(p, f32, SV_PLDL1KEEP);
  STORED(svst1_vnum(p, out.s16, 1, h)) STORED(svst1b(p, out.s8, d)) STORED(svstnt1(q, out.u32, u))
  STORED(svst2(p, out.f32, svcreate2(f, f))) STORED(svst3(q, out.s8, svset3(svld3(all, in.s8), 1, c)))
  STORED(svst4(p, out.u32, svcreate4(u, v, at, u))) STORED(svst1_scatter_index(p, out.f32, at, g))
}

static void test(void) {
  for (volatile int k = 0; k < 256; k++) in.u32[k] = next(), f32[k] = (int16_t)next() / 64.f;
  integers(), floats(), lanes(), predicates(), memory();
}
