// On MIPS64 its addresses are beyond 4 GiB.
// targets: mips mips64el mips64
// cflags: -fno-pic -mno-abicalls -G0 -mno-check-zero-division -ffreestanding
// flags: -relocation-model=static -mips-ssection-threshold=0 -mno-check-zero-division
// ldflags: -static -nostdlib -Wl,-e,start
// also: asm

#include "kernel.h"
