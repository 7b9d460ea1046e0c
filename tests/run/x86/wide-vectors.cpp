// Vectors of 256 bits in ymm registers and on the stack, to and from GCC's code.
// targets: x86_64 i686
// cflags: -mavx2
// host: qemu
// levels: O1
// also: asm
#include "wide-vectors.h"

extern const Functions theirs;
void call_from_peer(const Functions *);

struct Cleanup {
  ~Cleanup() { puts("cleanup"); }
};

int main() {
  // Each call is an `invoke`.
  Cleanup cleanup;
  show(theirs.forward(Ints{8, 7, 6, 5, 4, 3, 2, 1}, twice));
  call(&theirs);
  Functions ours = {mixed, many, unnamed, forward};
  call_from_peer(&ours);
}
