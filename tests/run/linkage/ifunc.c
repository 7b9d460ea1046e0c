// The loader calls an ifunc's resolver. glibc has no ifuncs on MIPS.
// targets: x86_64 i686 aarch64 armv7 thumbv7 armv5
// levels: O1
// also: asm
#include <stdio.h>

int chosen(int x) { return x * 3; }
static int (*resolve(void))(int) { return chosen; }
int triple(int) __attribute__((ifunc("resolve")));
int (*volatile pointer)(int) = triple;

int main(void) { printf("%d %d\n", triple(2), pointer(5)); }
