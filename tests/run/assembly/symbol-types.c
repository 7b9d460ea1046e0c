// targets: x86_64 i686 aarch64 armv7 thumbv7
// cflags: -fno-math-errno
// also: asm
// Assembly gives a C function another type, and sends calls that the code generator makes up elsewhere.
#include <stdio.h>

static int chosen(int x) { return x * 3; }
void *resolve(void) __asm__("triple");
void *resolve(void) { return chosen; }
__asm__(".type triple, %gnu_indirect_function");
int (*volatile indirect)(int) = (int (*)(int))resolve;

__asm__(".set fmod, fmax");
volatile double a = 7, b = 2;

int main(void) { printf("%d %g\n", indirect(5), __builtin_fmod(a, b)); }
