/* A copying collector. It moves every object at each collection, and poisons what it leaves. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct object {
  struct object *moved_to, *left, *right;
  int64_t value;
};

enum { SPACES = 3, CAPACITY = 512 };
static struct object spaces[SPACES][CAPACITY];
static int current, used, collections;

static struct object *forward(struct object *old) {
  struct object *from = spaces[(current + SPACES - 1) % SPACES];
  if (!old) return old;
  if (old < from || old >= from + CAPACITY) {
    fprintf(stderr, "a root is stale: %p\n", (void *)old);
    abort();
  }
  if (!old->moved_to) {
    spaces[current][used] = *old;
    old->moved_to = &spaces[current][used++];
  }
  return old->moved_to;
}

static void forward_roots(void);

extern "C" void collect(void) {
  int from = current;
  current = (current + 1) % SPACES, used = 0, collections++;
  forward_roots();
  for (int scanned = 0; scanned < used; scanned++) {
    struct object *it = &spaces[current][scanned];
    it->left = forward(it->left), it->right = forward(it->right);
  }
  memset(spaces[from], 0xa5, sizeof spaces[from]);
}

extern "C" struct object *allocate(int64_t value) {
  collect();
  if (used == CAPACITY) abort();
  spaces[current][used] = (struct object){0, 0, 0, value};
  return &spaces[current][used++];
}

extern "C" void collect_and_throw(int does_throw) {
  collect();
  if (does_throw) throw does_throw;
}

extern "C" void show(int64_t value) {
  printf("%lld, after %d collections\n", (long long)value, collections);
}
