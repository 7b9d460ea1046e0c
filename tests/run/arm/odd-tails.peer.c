#include <stdio.h>

typedef struct { char bytes[7]; } Seven;
typedef struct { char bytes[14]; } Fourteen;

void our_seven(Seven, int);

void their_seven(Seven seven, int next) { printf("%.7s %d\n", seven.bytes, next); }
void their_fourteen(Fourteen fourteen, int next) { printf("%.14s %d\n", fourteen.bytes, next); }
void call_ours(void) { our_seven((Seven){"ABCDEFG"}, 3); }
