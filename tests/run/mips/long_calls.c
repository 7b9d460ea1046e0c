// Every call goes through $t9.
// targets: mipsel
// flags: -mattr=+long-calls
// levels: O2
// also: static

#include "modes.h"
