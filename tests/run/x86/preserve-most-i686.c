// targets: i686
#include <stdio.h>

__attribute__((noinline, used, preserve_most)) static void noisy(void) { puts("called"); }
__attribute__((noinline, preserve_most)) static int square(int x) { return x * x; }

int main(int count, char **) {
  int a = 1, c = 2, d = 3;
  __asm__ volatile("call noisy" : "+a"(a), "+c"(c), "+d"(d) : : "cc", "memory");
  printf("%d %d %d %d\n", a, c, d, square(count + 5));
}
