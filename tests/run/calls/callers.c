// The frames and return addresses of callers.
// targets: x86_64 i686 aarch64 armv7 thumbv7 riscv64
// levels: O0
// skip: optimize-ir, which inlines the frames
#include <stdio.h>

static void *frames[2], *returns[2];

static void inner(void) {
  printf("%d %d\n", __builtin_frame_address(1) == frames[1], __builtin_frame_address(2) == frames[0]);
  printf("%d %d\n", __builtin_return_address(1) == returns[1], __builtin_return_address(2) == returns[0]);
}

static void nested(int depth) {
  frames[depth] = __builtin_frame_address(0), returns[depth] = __builtin_return_address(0);
  depth == 0 ? nested(1) : inner();
}

int main(void) { nested(0); }
