// A GOT of any size.
// targets: mips mips64el
// flags: -mattr=+xgot
// levels: O2
// also: asm shared

#include "modes.h"

// Under n64 this leaf keeps its pointer to the GOT in $t9, which its tail call needs too.
int putchar(int);
__attribute__((constructor)) static void early(void) { putchar('>'); }
