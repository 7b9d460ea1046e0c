// Strings and constants that the linker may merge, and some that only look as if it may.
// levels: O1
// skip: boards
// also: asm static shared sections gold lld
#include <stdio.h>
#include <uchar.h>

const char *volatile texts[] = {"", "tail", "long tail", "long tail" + 5, "inner\0zero" + 6, "\"\\\t\377"};
const char16_t *volatile narrow = u"\x0100 sixteen";
const char32_t *volatile wide = U"\x00010000 thirty-two";
volatile int index_ = 1;

int main(void) {
    for (int i = 0; i < 6; i++) printf("[%s]\n", texts[i]);
    for (int i = 0; narrow[i]; i++) printf("%x ", narrow[i]);
    for (int i = 0; wide[i]; i++) printf("%x ", wide[i]);
    volatile int four[4] = {1, 2, 3, 4};
    volatile double pair[2] = {0.5, 0.25};
    volatile char unterminated[4] = "abcd";
    printf("\n%d %g %c %s\n", four[index_], pair[index_], unterminated[3], "offset" + 3);
}
