// Atomics as the single instructions of Armv8.1.
// targets: aarch64
// levels: O1
// flags: -mattr=+lse
// also: asm
#include "atomics.h"
