// targets: aarch64
// levels: O1
// flags: -code-model=large
// also: static
#include "variants.h"
