// targets: mips mipsel mips64el
// cflags: -pg
// also: static
#include <stdio.h>

__attribute__((noinline)) int sum(int a, int b, int c, int d, int e) { return a + b + c + d + e; }

int main(int count, char **) { printf("%d\n", sum(count, 2, 3, 4, 5)); }
