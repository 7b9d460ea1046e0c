// What a launch gives a kernel.
// languages: opencl hip
// groups: 2 1 2
// items: 4 3 5

#include "runtime/kernel.h"

typedef struct {
  uchar first;
  ulong wide;
  short shorts[3];
} Record;
typedef uint uint_3 __attribute__((ext_vector_type(3)));

INLINE uint place(void) {
  return (((group(2) * 2 + group(0)) * 5 + item(2)) * 3 + item(1)) * 4 + item(0);
}

KERNEL(coordinates) {
  out[place()] = mix(mix(mix(items(0), items(1)), mix(items(2), groups(2))), place() + group(1));
}

#define MORE signed char a, ushort b, Record c, uchar d, uint_3 e, double f

INLINE void use(PARAMETERS, MORE) {
  uint hash = mix(mix(mix(a, b), mix_wide(c.first, c.wide)), c.shorts[place() % 3]);
  out[place()] = mix_wide(mix(mix(hash, d), e.x + 3 * e.z), double_bits(f));
}

#ifdef HOST
// Byte j of argument i is 17 i + j.
#define ARGUMENT(type, index)                                                                \
  ({                                                                                         \
    type value;                                                                              \
    for (uint j = 0; j < sizeof value; j++) ((uchar *)&value)[j] = 17 * index + j;           \
    value;                                                                                   \
  })

KERNEL(of_many_types) {
  use(out, in, n, ARGUMENT(signed char, 3), ARGUMENT(ushort, 4), ARGUMENT(Record, 5),
      ARGUMENT(uchar, 6), ARGUMENT(uint_3, 7), ARGUMENT(double, 8));
}
#else
KERNEL_PREFIX void of_many_types(PARAMETERS, MORE) { use(out, in, n, a, b, c, d, e, f); }
#endif

#if defined(__OPENCL_C_VERSION__)
__attribute__((reqd_work_group_size(4, 3, 5))) __kernel void dynamic_locals(PARAMETERS, __local uint *added) {
#else
KERNEL(dynamic_locals) {
#ifdef HOST
  static uint added[60];
#else
  extern SHARED uint added[];
#endif
#endif
  SHARED uchar fixed[61];
  uint i = place() % 60;
  fixed[i] = in[place()];
  added[i] = in[place() + 300];
  sync();
  out[place()] = added[59 - i] + fixed[(i + 1) % 60];
}
