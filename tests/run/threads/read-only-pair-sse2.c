// targets: i686
// cflags: -msse2
#include "read-only.h"
