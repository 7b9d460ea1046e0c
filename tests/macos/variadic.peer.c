#include "variadic.h"

DEFINE(theirs)

void call_ours(void) { CALL(ours); }
