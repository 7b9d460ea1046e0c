// Inline and module assembly in Apple's spelling.
#include <stdio.h>

int value = 40;
_Thread_local int local = 2;
int from_module(void);

#ifdef __aarch64__
asm(".text\n.private_extern _from_module\n.align 2\n_from_module: ; a comment\n"
    "adrp x0, _value@GOTPAGE %% ldr x0, [x0, _value@GOTPAGEOFF]\nldr w0, [x0]\nret");
#define LOAD "adrp %x0, _value@PAGE\nldr %w0, [%x0, _value@PAGEOFF] ; the value"
#else
asm(".text\n.private_extern _from_module\n.align 4\n_from_module:\n"
    "movq _value@GOTPCREL(%rip), %rax; movl (%rax), %eax; ret");
#define LOAD "movl _value(%%rip), %0"
#endif

int main(void) {
  int loaded;
  char copy[200] = {1};
  asm volatile(LOAD : "=r"(loaded) : "r"(copy) : "memory");
  printf("%d %d %g\n", loaded + local++, from_module(), loaded * 1.25);
}
