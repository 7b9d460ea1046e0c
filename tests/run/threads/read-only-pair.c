// An atomic load of two words only reads.
// targets: i686 armv7 thumbv7
#include "read-only.h"
