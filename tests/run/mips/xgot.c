// A GOT of any size.
// targets: mips mips64el
// flags: -mattr=+xgot
// levels: O2
// also: asm shared

#include "modes.h"
