// Variables that lie more than 2 GiB from the code, and from each other.
// targets: x86_64
// cflags: -mcmodel=medium
// levels: O1
// also: asm lld
#include "far-data.h"
