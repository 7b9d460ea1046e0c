// targets: x86_64
// cflags: -march=skylake-avx512
// host: avx512
// levels: O2
#include "gathers.h"
