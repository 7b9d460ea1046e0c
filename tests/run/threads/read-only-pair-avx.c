// targets: x86_64
// cflags: -march=x86-64-v3
// host: qemu
#include "read-only.h"
