// targets: aarch64
// cflags: -march=armv8.4-a
#include "read-only.h"
