// Tables of labels, and of the distances between them.
// levels: O1
// also: asm static shared
#include <stdio.h>

__attribute__((noinline)) static int absolute(int which) {
    static void *const labels[] = {&&zero, &&one, &&two};
    goto *labels[which];
zero: return puts("zero");
one: return printf("one %d\n", which);
two: return putchar('2');
}

__attribute__((noinline)) static int relative(int which) {
    static const int offsets[] = {&&zero - &&one, &&one - &&one, &&two - &&one};
    goto *(&&one + offsets[which]);
zero: return puts("zero");
one: return printf("one %d\n", which);
two: return putchar('2');
}

int main(void) {
    for (volatile int which = 0; which < 3; which++) printf(" %d\n", absolute(which) + relative(which));
}
