// Finds roots through the stack map of each frame.
#include <unwind.h>

#include "heap.h"
#include "maps.h"

enum { SHOWN_ID = 77, DEOPT_ID = 0xabcdef0f, MOST_ROOTS = 2048 };
static struct update { char **slot, *value; } updates[MOST_ROOTS];
static int update_count;

static char *address_of(_Unwind_Context *frame, const location &it) {
  if (it.kind != DIRECT && it.kind != INDIRECT) abort();
  auto base = it.reg == STACK_POINTER ? _Unwind_GetCFA(frame) : _Unwind_GetGR(frame, it.reg);
  return (char *)base + it.offset;
}

static void show_state(_Unwind_Context *frame, const location *values, int count) {
  for (const location *it = values; it < values + count; it++) {
    int64_t value = it->kind == LARGE_CONSTANT ? constants[it->offset] : it->offset;
    if (it->kind == DIRECT) value = *(int64_t *)address_of(frame, *it);
    if (it->kind == INDIRECT) memcpy(&(value = 0), address_of(frame, *it), it->size < 8 ? it->size : 8);
    auto *object = (struct object *)value;
    bool is_object = object >= spaces[0] && object < spaces[SPACES - 1] + CAPACITY;
    printf(" %lld", (long long)(is_object ? object->value : value));
  }
  printf("\n");
}

static void scan(_Unwind_Context *frame, const record *map) {
  const location *it = map->locations, *end = it + map->count;
  if (map->id == SHOWN_ID || map->id == DEOPT_ID) {
    printf("convention %d, flags %d:", it[0].offset, it[1].offset);
    show_state(frame, it + 3, it[2].offset);
  }
  for (it += 3 + it[2].offset; it < end; it += 2) {
    if (it[1].kind == CONSTANT) continue;
    char **bases = (char **)address_of(frame, it[0]), **derived = (char **)address_of(frame, it[1]);
    for (int lane = 0; lane < it[1].size / 8; lane++) {
      char *moved = (char *)forward((object *)bases[lane]);
      if (update_count == MOST_ROOTS) abort();
      updates[update_count++] = {derived + lane, moved + (derived[lane] - bases[lane])};
    }
  }
}

static void forward_roots(void) {
  update_count = 0;
  _Unwind_Backtrace([](_Unwind_Context *frame, void *) {
    for_each_record([&](const function *function, const record *map) {
      if (function->address + map->offset == (char *)_Unwind_GetIP(frame)) scan(frame, map);
    });
    return _URC_NO_REASON;
  }, 0);
  for (int index = 0; index < update_count; index++) *updates[index].slot = updates[index].value;
}

extern "C" double many(int8_t a, double b, int64_t c, int64_t d, int64_t e, int64_t f, int64_t g,
                       int64_t h, int64_t i, int64_t j) {
  collect();
  return a + b + c + d + e + f + g + h + 2 * i + 3 * j;
}
