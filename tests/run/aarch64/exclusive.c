// Atomics as loops of exclusive accesses.
// targets: aarch64
// levels: O1
// also: asm
#include "atomics.h"
