// With one initial-exec variable, a library's whole block lies in the static area.
// cflags: -DINITIAL
// levels: O2
// also: dlopen
#include "locals.h"
