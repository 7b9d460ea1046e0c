// The models of thread-local storage that a library can have. Under `dlopen`, a thread's block for
// the dynamic models is made inside the first access, which must keep the values in registers.
// levels: O2
// also: dlopen
// skip: boards
#include "locals.h"
