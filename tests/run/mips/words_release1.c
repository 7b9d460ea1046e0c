// Release 1 of MIPS64 has no `dext`, `seb`, `dsbh` or rotation.
// targets: mips64el
// cflags: -w -march=mips64
// also: asm

#include "words.h"
