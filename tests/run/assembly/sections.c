// also: asm
// Code stays in its section after a statement that leaves it, unless a later statement comes back.
#include <stdio.h>

extern int left __attribute__((visibility("hidden"))), spread[2] __attribute__((visibility("hidden")));

int main(void) {
    __asm__ volatile(".pushsection .data");
    __asm__ volatile(".balign 4\n.globl spread\nspread: .long 1");
    __asm__ volatile(".long 2");
    __asm__ volatile(".popsection");
    __asm__ volatile(".data\n.balign 4\n.globl left\nleft: .long 3");
    printf("%d %d %d\n", spread[0], spread[1], left);
}
