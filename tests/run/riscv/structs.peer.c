#include "structs.h"

#define THEIRS(T) DEFINE(T, theirs)
EACH(THEIRS)
VARIADIC(their_sum)

void call_ours(void) {
#define OURS(T) CALL(T, ours)
  EACH(OURS)
  printf("%d\n", our_sum(UNNAMED));
}
