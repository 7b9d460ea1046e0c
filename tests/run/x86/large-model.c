// targets: x86_64
// cflags: -mcmodel=large
// levels: O1
#include "far-data.h"
