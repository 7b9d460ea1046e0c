// targets: armv7 thumbv7 armv5
// also: asm
// Pairs, pointers to memory and early outputs share the last registers of a crowded statement.
#include <stdio.h>

__attribute__((noinline)) static int mixed(int x, long long wide, int *from, int *to) {
    int sum, early;
    __asm__ volatile("ldr %1, %3\n"
                     ".irp r, %Q4, %R4, %5, %6, %7, %8, %9, %10, %11, %12, %13\n add %1, %1, \\r\n.endr\n"
                     "str %1, %2\n add %0, %1, #1"
                     : "=r"(sum), "=&r"(early), "=m"(*to)
                     : "m"(*from), "r"(wide), "r"(x), "r"(x + 1), "r"(x + 2), "r"(x + 3), "r"(x + 4),
                       "r"(x + 5), "r"(x + 6), "r"(x + 7), "r"(x + 8));
    return sum + early;
}

int main(void) {
    volatile int x = 10;
    int from = 1000, to = 0, both = mixed(x, 3LL << 32 | x, &from, &to);
    printf("%d %d\n", both, to);
}
