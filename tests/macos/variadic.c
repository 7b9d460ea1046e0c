// Variadic calls go both ways between Downhaul's code and llc's.
#include "variadic.h"

DEFINE(ours)

int main(void) {
  CALL(theirs);
  call_ours();
}
