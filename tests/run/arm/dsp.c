// Each DSP intrinsic of arm_acle.h, on values that saturate and values that do not.
// targets: armv7 thumbv7 cortex_m4
// levels: O1
// also: asm
#include <arm_acle.h>
#include <stdio.h>

volatile int values[] = {0x7fff8001, -0x7f01fe81, 0x01020304, -1, 0x7fffffff, 0};
enum { COUNT = sizeof values / sizeof *values };

#define SHOW(name, expression)                                                 \
  {                                                                            \
    unsigned long long sum = 0;                                                \
    for (int at = 0; at < COUNT * COUNT; at++) {                               \
      int a = values[at / COUNT], b = values[at % COUNT], c = values[at % 5];  \
      sum = sum * 33 + (expression);                                           \
    }                                                                          \
    printf(name " %x %x\n", (unsigned)(sum >> 32), (unsigned)sum);             \
  }
#define ONE(name) SHOW(#name, __##name(a))
#define TWO(name) SHOW(#name, __##name(a, b))
#define THREE(name) SHOW(#name, __##name(a, b, c))
#define LONG(name) SHOW(#name, __##name(a, b, (long long)c * a))
#define PARALLEL(each, kind)                                                   \
  each(kind##add8) each(kind##sub8) each(kind##add16) each(kind##sub16) each(kind##asx) each(kind##sax)
// `sel` reads what the instruction before it left, even if nothing needs that one's result.
#define SELECTED(name) TWO(name) SHOW("sel", (__##name(a, b), __sel(a, c)))

int main(void) {
  PARALLEL(SELECTED, s) PARALLEL(SELECTED, u)
  PARALLEL(TWO, q) PARALLEL(TWO, sh) PARALLEL(TWO, uq) PARALLEL(TWO, uh)
  TWO(qadd) TWO(qsub) ONE(qdbl) TWO(sxtab16) TWO(uxtab16) ONE(sxtb16) ONE(uxtb16)
  TWO(usad8) THREE(usada8) TWO(smuad) TWO(smuadx) TWO(smusd) TWO(smusdx)
  THREE(smlad) THREE(smladx) THREE(smlsd) THREE(smlsdx)
  LONG(smlald) LONG(smlaldx) LONG(smlsld) LONG(smlsldx)
  SHOW("high half", __smlald(a, b, c) >> 32) SHOW("low half", (int)__smlsld(a, a, b))
  TWO(smulbb) TWO(smulbt) TWO(smultb) TWO(smultt) TWO(smulwb) TWO(smulwt)
  THREE(smlabb) THREE(smlabt) THREE(smlatb) THREE(smlatt) THREE(smlawb) THREE(smlawt)
  SHOW("ssat", __ssat(a, 1) + __ssat(b, 19) + __ssat(c, 32))
  SHOW("usat", __usat(a, 0) + __usat(b, 19) + __usat(c, 31))
  SHOW("ssat16", __ssat16(a, 1) ^ __ssat16(b, 16) ^ __ssat16(c, 9))
  SHOW("usat16", __usat16(a, 0) ^ __usat16(b, 15) ^ __usat16(c, 9))
  ONE(cls) SHOW("clsll", __clsll((long long)a * b)) ONE(rbit) ONE(rev16) ONE(revsh) TWO(ror)
}
