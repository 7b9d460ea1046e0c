// targets: armv7 thumbv7
// cflags: -mfpu=neon -fwrapv -fno-strict-aliasing
// levels: O2
// skip: optimize-ir
#include "../intrinsics/idioms.c"
