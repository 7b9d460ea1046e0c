#include "area.h"

int calls = 1;

int area(int width, int height) {
  calls++;
  return width * height;
}
