// With `sym32`, an address takes two instructions.
// targets: mips64el
// cflags: -fno-pic -mno-abicalls -G0 -ffreestanding
// flags: -relocation-model=static -mips-ssection-threshold=0 -mattr=+sym32
// ldflags: -static -nostdlib -Wl,-e,start,-Ttext-segment=0x400000
// also: asm

#include "kernel.h"
