// As a kernel is built: no SIMD registers, no unaligned accesses, and x18 reserved.
// targets: aarch64
// levels: O1
// flags: -mattr=-fp-armv8,+strict-align,+reserve-x18,+fix-cortex-a53-835769
#include "variants.h"
