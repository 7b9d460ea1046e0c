#include "wide-vectors.h"

extern const Functions theirs = {mixed, many, unnamed, forward};
void call_from_peer(const Functions *ours) { call(ours); }
