#include <stdio.h>

#include "area.h"

int main() {
  try {
    throw area(6, 7);
  } catch (int thrown) {
    printf("area %d\n", thrown);
  }
}
