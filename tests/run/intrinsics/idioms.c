// targets: x86_64 aarch64
// cflags: -fwrapv -fno-strict-aliasing
// levels: O2
// skip: optimize-ir jit
#include "../idioms.h"
