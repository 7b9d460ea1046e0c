// Constructors run by rising priority and destructors by falling, across objects.
// levels: O1
// also: asm static sections
#include <stdio.h>

__attribute__((constructor)) static void plain(void) { puts("plain"); }
__attribute__((constructor(3000))) static void late(void) { puts("3000"); }
__attribute__((constructor(200))) static void early(void) { puts("200"); }
__attribute__((constructor)) static void second_plain(void) { puts("second plain"); }
__attribute__((destructor(200))) static void last(void) { puts("end 200"); }
__attribute__((destructor)) static void first(void) { puts("end plain"); }

int main(void) { puts("main"); }
