// SSE2 on x86-64, and the x87 alone on i686.
// targets: x86_64 i686
// cflags: -fwrapv -fno-math-errno
// also: asm
#include "operations.h"
