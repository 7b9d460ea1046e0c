// targets: x86_64 i686
// cflags: -march=x86-64-v3
// host: qemu
// levels: O2
#include "lane-idioms.h"
