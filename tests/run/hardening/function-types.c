// A call through a pointer of the wrong type is noticed, by the words before the callee.
// targets: x86_64 aarch64 thumbv7 mips
// cflags: -fsanitize=function
// levels: O0
#include <stdio.h>

void __ubsan_handle_function_type_mismatch(void *details, void *callee) { puts("mismatch"); }

int same(int x) { return x; }
unsigned other(unsigned x) { return x; }

int main(void) {
  int (*callees[])(int) = {same, (int (*)(int))other};
  for (int index = 0; index < 2; index++) printf("%d\n", callees[index](index));
}
