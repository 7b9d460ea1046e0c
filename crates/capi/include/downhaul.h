// Downhaul compiles LLVM IR, as text or bitcode, to an object or into this process.
//
// Any function may be called from any thread. None prints, exits or unwinds.
//
// A function that can fail gives NULL or false. If its `messages` is not NULL, it stores there a
// list for the caller to free, or NULL if it has nothing to say. Strings are UTF-8 and end in a
// zero. Each `_free` function takes NULL too.

#ifndef DOWNHAUL_H
#define DOWNHAUL_H

// Made by cbindgen: DOWNHAUL_UPDATE=1 cargo test -p downhaul-capi header

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A flag of `downhaul_jit_new`: tell gdb of each module.
#define DOWNHAUL_JIT_DEBUGGER 1

// Another: append the names of functions to /tmp/perf-PID.map.
#define DOWNHAUL_JIT_PERF_MAP 2

// Another: pack small modules into shared pages, which have a writable address until they are full.
#define DOWNHAUL_JIT_PACK_CODE 4

// The kind of a location whose value is in `reg`.
#define DOWNHAUL_REGISTER 1

// The value is `reg` plus `value`.
#define DOWNHAUL_DIRECT 2

// It is in memory at `reg` plus `value`.
#define DOWNHAUL_INDIRECT 3

// It is `value`.
#define DOWNHAUL_CONSTANT 4

// The kind of a message that stops nothing.
#define DOWNHAUL_WARNING 0

// The input or the options are wrong, or are not supported.
#define DOWNHAUL_ERROR 1

// A bug in Downhaul.
#define DOWNHAUL_INTERNAL_ERROR 2

// Modules that share their symbols. It needs Linux with glibc, on x86-64 or AArch64.
typedef struct DownhaulJit DownhaulJit;

// What one call has to say.
typedef struct DownhaulMessages DownhaulMessages;

// One module in a JIT, or several that were added together.
typedef struct DownhaulModule DownhaulModule;

// Where a function takes them, NULL means a position-independent object at -O0.
typedef struct DownhaulOptions DownhaulOptions;

// An object or assembly text.
typedef struct DownhaulOutput DownhaulOutput;

// Gives the address for a name that the JIT lacks, or NULL to go on to the process's symbols. It
// runs on the thread that adds a module, and may add others.
typedef void *(*DownhaulResolver)(void *context, const char *name);

// Where a stack map finds a value. Registers have DWARF's numbers.
typedef struct DownhaulLocation {
  uint16_t kind;
  uint16_t size;
  uint16_t reg;
  int64_t value;
} DownhaulLocation;

// A register that holds a value across a patchpoint.
typedef struct DownhaulLiveOut {
  uint16_t reg;
  uint16_t size;
} DownhaulLiveOut;

// A later version may add fields at its end.
typedef struct DownhaulStackMap {
  uint64_t id;
  // The return address of a statepoint, or else the first byte.
  uintptr_t address;
  uintptr_t function;
  // UINT64_MAX if it is not fixed.
  uint64_t frame_size;
  size_t location_count;
  const struct DownhaulLocation *locations;
  size_t live_out_count;
  const struct DownhaulLiveOut *live_outs;
} DownhaulStackMap;

// A later version may add fields at its end.
typedef struct DownhaulMessage {
  uint32_t kind;
  // In text IR, from 1. Otherwise 0, and so is the column.
  uint32_t line;
  uint32_t column;
  // What is wrong.
  const char *text;
  // The same with its place and its help, as the command prints it.
  const char *report;
  // The function or variable at fault, or NULL.
  const char *global;
  // What to do about it, or NULL.
  const char *help;
  // For a warning, the name that clang's -W flags use. Otherwise NULL.
  const char *name;
  // The first number of the `!srcloc` at fault, or 0.
  uint64_t cookie;
} DownhaulMessage;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Such as "0.1.0".
const char *downhaul_version(void);

// Compiles one module of text or bitcode.
struct DownhaulOutput *downhaul_compile(const void *input,
                                        size_t size,
                                        const struct DownhaulOptions *options,
                                        struct DownhaulMessages **messages);

// They live as long as `output`, and a zero follows the last.
const void *downhaul_output_bytes(const struct DownhaulOutput *output, size_t *size);

void downhaul_output_free(struct DownhaulOutput *output);

// `resolver` may be NULL. It gives NULL for a flag that it does not know.
struct DownhaulJit *downhaul_jit_new(uint32_t flags, DownhaulResolver resolver, void *context);

// Frees its modules too, the newest first, and their `DownhaulModule`.
void downhaul_jit_free(struct DownhaulJit *jit);

// Gives a name to a function or a variable of the host.
bool downhaul_jit_define(const struct DownhaulJit *jit,
                         const char *name,
                         const void *address,
                         struct DownhaulMessages **messages);

// Adds a shared library to the process for good, so that modules can use its symbols.
bool downhaul_load_library(const char *path, struct DownhaulMessages **messages);

// Compiles a module, links it and runs its constructors. A failure leaves the JIT as it was.
struct DownhaulModule *downhaul_jit_add(const struct DownhaulJit *jit,
                                        const void *input,
                                        size_t size,
                                        const struct DownhaulOptions *options,
                                        struct DownhaulMessages **messages);

// The same for `count` modules that may use each other, and that are freed as one.
struct DownhaulModule *downhaul_jit_add_all(const struct DownhaulJit *jit,
                                            size_t count,
                                            const void *const *inputs,
                                            const size_t *sizes,
                                            const struct DownhaulOptions *options,
                                            struct DownhaulMessages **messages);

// The address of what a module or `downhaul_jit_define` has defined, or NULL.
void *downhaul_jit_lookup(const struct DownhaulJit *jit, const char *name);

// Takes a module's names out of the JIT. Its destructors run and its memory goes as soon as no
// other module uses it. Its code must not be running then.
void downhaul_jit_remove(const struct DownhaulJit *jit, struct DownhaulModule *module);

// They rise by address, and live as long as the module. It gives NULL past the last.
const struct DownhaulStackMap *downhaul_module_stack_map(const struct DownhaulModule *module,
                                                         size_t index);

// The first at this address, or NULL.
const struct DownhaulStackMap *downhaul_module_stack_map_at(const struct DownhaulModule *module,
                                                            uintptr_t address);

// Errors come first. It gives NULL past the last message, and for a list that is NULL.
const struct DownhaulMessage *downhaul_messages_get(const struct DownhaulMessages *messages,
                                                    size_t index);

void downhaul_messages_free(struct DownhaulMessages *messages);

struct DownhaulOptions *downhaul_options_new(void);

// Sets an option by the command's name for it, without the dash: ("O", "2"), ("mcpu", "native").
bool downhaul_options_set(struct DownhaulOptions *options,
                          const char *name,
                          const char *value,
                          struct DownhaulMessages **messages);

void downhaul_options_free(struct DownhaulOptions *options);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DOWNHAUL_H */
