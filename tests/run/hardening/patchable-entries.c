// targets: x86_64 i686 aarch64 riscv64
// also: asm sections
#include <stdio.h>
#include <string.h>

#if __aarch64__
static const char NOP[] = "\x1f\x20\x03\xd5";
#elif __riscv
static const char NOP[] = "\x01\x00";
#else
static const char NOP[] = "\x90";
#endif
enum { SIZE = sizeof NOP - 1 };

extern char *__start___patchable_function_entries[], *__stop___patchable_function_entries[];

__attribute__((noinline, patchable_function_entry(1))) int after(int x) { return x + 1; }
__attribute__((noinline, patchable_function_entry(4, 3))) int around(int x) { return x * 2; }

int main(int count, char **) {
  printf("%d\n", around(after(count)));
  char **sites = __start___patchable_function_entries;
  printf("%d sites\n", (int)(__stop___patchable_function_entries - sites));
  printf("%d %d\n", (int)(sites[0] - (char *)after), (int)(sites[1] - (char *)around) / SIZE);
  printf("%d\n", memcmp(sites[0], NOP, SIZE));
  for (int index = 0; index < 4; index++) printf("%d\n", memcmp(sites[1] + index * SIZE, NOP, SIZE));
}
