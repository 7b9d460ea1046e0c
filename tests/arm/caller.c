#include "freestanding.h"

static int twice(int x) { return x * 2; }

void run(void) {
  show(integers(-5, 0x0102030405060708, 0xfedc, -0x1122334455, 99));
  union { double real; u64 bits; } real = {floats(1.5f, 2.7, -3.25f, 4, -1e100)};
  show(real.bits);

  Large large = {{-1, [3] = 300, [38] = 77}};
  union { Floats floats; unsigned bits[3]; } result = {
      aggregates((Odd){1, 2, 3}, (Mixed){4, 0x500000006}, (Floats){7, 8, 9}, large)};
  for (int index = 0; index < 3; index++) show(result.bits[index]);

  Ints sum = vectors(1, (Bytes){2, 3, 4, 5, 6, 7, 8, 9}, (Ints){0x100, 0x200, 0x300, 0x400});
  for (int lane = 0; lane < 4; lane++) show(sum[lane]);

  show(variadic(2, 1, 0x200000003ull, 4, 0x500000006ull, 0.1));
  for (int selector = 0; selector < 11; selector++)
    show(arithmetic(0xfedcba9876548291, 0x0123456789abcdef, selector));
  char bytes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  show(memory(bytes)), show(bytes[3]), show(bytes[10]);
  show(apply(twice, 10));
}
