// targets: aarch64
// cflags: -march=armv8.5-a+sve2 -fwrapv -ffp-contract=off -fno-math-errno -Wno-pass-failed -mllvm -hints-allow-reordering=false
// host: qemu
// levels: O2
// also: asm
#include "sve-loops.h"
