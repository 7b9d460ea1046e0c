// The first SVE alone, with a predicate in place of each loop's scalar tail.
// targets: aarch64
// cflags: -mcpu=neoverse-v1 -fwrapv -ffp-contract=off -fno-math-errno -Wno-pass-failed -mllvm -hints-allow-reordering=false -mllvm -sve-tail-folding=all
// host: qemu
// levels: O2
#include "sve-loops.h"
