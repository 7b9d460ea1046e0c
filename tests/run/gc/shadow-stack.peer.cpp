// Finds roots through the shadow stack.
#include "heap.h"

struct frame_map { int32_t roots, described; const int32_t *metadata[]; };
struct entry { entry *next; const frame_map *map; object *roots[]; };
extern "C" entry *llvm_gc_root_chain;

static void forward_roots(void) {
  for (entry *it = llvm_gc_root_chain; it; it = it->next)
    for (int index = 0; index < it->map->roots; index++)
      it->roots[index] = forward(it->roots[index]);
}

extern "C" void show_chain(void) {
  for (entry *it = llvm_gc_root_chain; it; it = it->next) {
    printf("%d roots", it->map->roots);
    for (int index = 0; index < it->map->described; index++)
      printf(", %d holds %d", *it->map->metadata[index], (int)it->roots[index]->value);
    printf("\n");
  }
  printf("end of the chain\n");
}

extern "C" int64_t value(object *it) { return it->value; }
extern "C" object **left(object *it) { return &it->left; }

extern "C" void catching(void (*run)(int)) {
  try { run(1); } catch (int) { show_chain(); }
}
