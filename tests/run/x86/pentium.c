// No cmov and no fucomi.
// targets: i686
// cflags: -fwrapv -fno-math-errno -march=pentium
// levels: O2
#include "operations.h"
