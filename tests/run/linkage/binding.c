// Which definition wins: weak, common, local and hidden symbols beside another object's.
// cflags: -fcommon
// levels: O1
// also: asm static shared
#include <stdio.h>

__attribute__((weak)) int overridden = 1;
__attribute__((weak)) int kept = 2;
__attribute__((weak)) int overridden_function(void) { return 3; }
__attribute__((weak)) extern int absent;
__attribute__((weak)) extern void absent_function(void);
int tentative, only_tentative[8];
static volatile int same_name = 4;
__attribute__((visibility("hidden"))) int hidden = 5;
__attribute__((visibility("protected"))) int protected_function(void) { return 6; }
int *volatile absent_in_data = &absent;

int main(void) {
    printf("%d %d %d\n", overridden, kept, overridden_function());
    printf("%d %d %d\n", &absent == 0, absent_function == 0, absent_in_data == 0);
    printf("%d %d %d %d %d\n", tentative, only_tentative[7], same_name, hidden, protected_function());
}
