#include <stdio.h>

#include "area.h"

int main(void) { printf("area %d\n", area(6, 7)); }
