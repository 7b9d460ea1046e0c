// Release 1, where singles and the upper halves of doubles use odd registers.
// targets: mips mipsel
// cflags: -march=mips32 -mfp32 -modd-spreg
// also: asm

#include "modes.h"
