// also: asm static sections gold lld
// cflags: -g
// Directives name functions and variables that the IR defines, wherever those are assembled.
#include <stdio.h>

#define KEPT __attribute__((used, noinline, section(".text.measured")))
KEPT static int first(int x) { return x + 1; }
KEPT static int with_assembly(int x) {
    __asm__ volatile("nop");
    return first(x) * 2;
}
KEPT static int last(int x) { return with_assembly(x) + 3; }

#define LISTED __attribute__((used, section("listed")))
LISTED static int low[3] = {1, 2, 3};
LISTED static int high[2] = {4, 5};

__asm__(".pushsection listed,\"aw\",%progbits\n"
        ".balign 4\n"
        ".globl own, span, second\n"
        ".hidden own, span, second\n"
        "own: .long 77\n"
        "span: .long last - first, with_assembly - first, high - low, low - own, (high - low) / 4\n"
        ".set second, high + 4\n"
        ".popsection");
extern int own, span[5], second;

static long distance(const void *to, const void *from) { return (const char *)to - (const char *)from; }

int main(void) {
    printf("%d %d\n", span[0] == distance(last, first), span[1] == distance(with_assembly, first));
    printf("%d %d %d\n", span[2] == distance(high, low), span[3] == distance(low, &own), span[4] * 4 == span[2]);
    printf("%d %d %d\n", own, second, last(low[2]));
}
