// BMI, lzcnt and FMA. Only i686 runs under QEMU, and so on any host.
// targets: i686
// cflags: -fwrapv -fno-math-errno -march=haswell
// levels: O1
#include "operations.h"
