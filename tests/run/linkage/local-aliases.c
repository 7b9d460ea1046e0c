// cflags: -fno-semantic-interposition
// also: asm shared dlopen lld
// Code in a shared library reaches its own exported functions and variables directly.
#include <stdio.h>

int counter = 5, zeros[4];
const int table[3] = {1, 2, 3};
_Thread_local int own = 9;
__attribute__((noinline)) int bump(int by) { return counter += by; }
int renamed(int) __attribute__((alias("bump")));
int (*in_data)(int) = bump;

__attribute__((noinline)) int with_assembly(int index) {
    __asm__ volatile("nop");
    return bump(table[index]) + zeros[index]++;
}

int main(void) {
    int (*volatile taken)(int) = bump, *volatile address = &counter;
    int first = renamed(1), second = with_assembly(2), third = taken(own);
    printf("%d %d %d %d %d\n", first, second, third, *address + zeros[2], taken == in_data);
}
