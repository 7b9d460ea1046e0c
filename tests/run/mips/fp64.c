// Every floating-point register holds a double.
// targets: mipsel
// cflags: -mfp64 -modd-spreg
// also: asm

#include "modes.h"
