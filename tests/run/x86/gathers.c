// QEMU 7 misreads `xmm4` as an index, so it cannot run llc's build.
// targets: x86_64 i686
// cflags: -march=haswell
// host: qemu
#include "gathers.h"
