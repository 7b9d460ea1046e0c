// targets: x86_64 i686
// cflags: -msse2
// levels: O2
#include "lane-idioms.h"
