#include <stdio.h>

__attribute__((constructor(500))) static void between(void) { puts("500"); }
__attribute__((destructor(500))) static void between_ends(void) { puts("end 500"); }
