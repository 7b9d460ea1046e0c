// Debian's default: release 2, for either width of floating-point registers.
// targets: mips mipsel
// ldflags: -Wl,--fatal-warnings
// also: asm static shared lld

#include "modes.h"
