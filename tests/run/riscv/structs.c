// Calls to and from GCC's code, under every ABI.
// targets: riscv64 riscv32 rv32e rv32f rv32d rv64i rv64f
// levels: O1
#include "structs.h"

#define OURS(T) DEFINE(T, ours)
EACH(OURS)
VARIADIC(our_sum)

int main(void) {
#define THEIRS(T) CALL(T, theirs)
  EACH(THEIRS)
  printf("%d\n", their_sum(UNNAMED));
  call_ours();
}
