// cflags: -g -fno-asynchronous-unwind-tables -fno-unwind-tables
// also: asm
// skip: jit, which makes no rules for a debugger unless it is asked to
// skip: boards
// A statement adds to the unwind rules that only a debugger reads.
#include <stdio.h>

int main(void) {
    __asm__ volatile(".cfi_remember_state\n.cfi_adjust_cfa_offset 8\nnop\n.cfi_restore_state");
    puts("done");
}
