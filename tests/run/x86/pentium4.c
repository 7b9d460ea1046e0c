// SSE2 with 32-bit general registers.
// targets: i686
// cflags: -fwrapv -fno-math-errno -march=pentium4
// levels: O2
// also: static
#include "operations.h"
