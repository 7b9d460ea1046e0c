// SSE4.2 and popcnt.
// targets: x86_64
// cflags: -fwrapv -fno-math-errno -march=x86-64-v2
// levels: O2
// also: static
#include "operations.h"
