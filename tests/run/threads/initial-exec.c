// With one initial-exec variable, a library's whole block lies in the static area.
// targets: x86_64 i686 aarch64 armv7 mips riscv64
// cflags: -DINITIAL
// levels: O2
// also: dlopen
#include "locals.h"
