/* Reads `.llvm_stackmaps`, version 3. */
#include <stdint.h>
#include <stdlib.h>

struct header { uint8_t version, reserved[3]; uint32_t functions, constants, records; };
struct function { char *address; uint64_t frame_size, records; };
struct location { uint8_t kind, reserved; uint16_t size, reg, reserved_too; int32_t offset; };
struct record { uint64_t id; uint32_t offset; uint16_t flags, count; struct location locations[]; };
enum { REGISTER = 1, DIRECT, INDIRECT, CONSTANT, LARGE_CONSTANT };

#ifdef __x86_64__
enum { STACK_POINTER = 7 };
#else
enum { STACK_POINTER = 31 };
#endif

static const struct header *table;
static const int64_t *constants;

extern "C" void use_stack_maps(const struct header *header) {
  if ((table = header)->version != 3) abort();
  constants = (const int64_t *)((const struct function *)(table + 1) + table->functions);
}

static const char *align_up(const void *it) { return (const char *)(((uintptr_t)it + 7) & -8); }

/* Calls `visit(function, record)` for each record. */
template <class Visit> static void for_each_record(Visit visit) {
  auto *functions = (const struct function *)(table + 1);
  auto *record = (const struct record *)(constants + table->constants);
  for (auto *function = functions; function < functions + table->functions; function++)
    for (uint64_t index = 0; index < function->records; index++) {
      visit(function, record);
      auto *live_outs = (const uint16_t *)align_up(record->locations + record->count);
      record = (const struct record *)align_up(live_outs + 2 + 2 * live_outs[1]);
    }
}
