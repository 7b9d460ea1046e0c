// targets: aarch64
// cflags: -fwrapv -fno-strict-aliasing -march=armv8.6-a
// levels: O2
// skip: optimize-ir
#include "../idioms.h"
