// Release 2 of MIPS64.
// targets: mips64el mips64
// cflags: -w

#include "words.h"
