// Without `mthc1` or odd registers, doubles go through memory.
// targets: mips
// cflags: -march=mips32 -mfpxx

#include "modes.h"
