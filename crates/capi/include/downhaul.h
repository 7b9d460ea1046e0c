/* Downhaul compiles LLVM IR, as text or bitcode, to an object or into this process.
 *
 * Any function may be called from any thread. None prints, exits or unwinds.
 *
 * A function that can fail gives NULL or false. If its `messages` is not NULL, it stores there a
 * list for the caller to free, or NULL if it has nothing to say. Strings are UTF-8 and end in a
 * zero. Each `_free` function takes NULL too.
 *
 * A later version may add fields at the end of DownhaulMessage and DownhaulStackMap. */

#ifndef DOWNHAUL_H
#define DOWNHAUL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DownhaulMessages DownhaulMessages;
typedef struct DownhaulOptions DownhaulOptions;
typedef struct DownhaulOutput DownhaulOutput;
typedef struct DownhaulJit DownhaulJit;
typedef struct DownhaulModule DownhaulModule;

/* Such as "0.1.0". */
const char *downhaul_version(void);

/* Errors and warnings */

enum {
  DOWNHAUL_WARNING,
  DOWNHAUL_ERROR,         /* The input or the options are wrong, or are not supported. */
  DOWNHAUL_INTERNAL_ERROR /* A bug in Downhaul. */
};

typedef struct DownhaulMessage {
  uint32_t kind;
  uint32_t line, column; /* In text IR, from 1. Otherwise 0. */
  const char *text;      /* What is wrong. */
  const char *report;    /* The same with its place and its help, as the command prints it. */
  const char *global;    /* The function or variable at fault, or NULL. */
  const char *help;      /* What to do about it, or NULL. */
  const char *name;      /* For a warning, the name that clang's -W flags use. Otherwise NULL. */
  uint64_t cookie;       /* The first number of the `!srcloc` at fault, or 0. */
} DownhaulMessage;

/* Errors come first. It gives NULL past the last message, and for a list that is NULL. */
const DownhaulMessage *downhaul_messages_get(const DownhaulMessages *messages, size_t index);
void downhaul_messages_free(DownhaulMessages *messages);

/* Options. Where a function takes them, NULL means a position-independent object at -O0. */

DownhaulOptions *downhaul_options_new(void);
/* Sets an option by the command's name for it, without the dash: ("O", "2"), ("mcpu", "native"). */
bool downhaul_options_set(DownhaulOptions *options, const char *name, const char *value,
                          DownhaulMessages **messages);
void downhaul_options_free(DownhaulOptions *options);

/* Compiling */

DownhaulOutput *downhaul_compile(const void *input, size_t size, const DownhaulOptions *options,
                                 DownhaulMessages **messages);
/* The object or the assembly, which lives as long as `output`. A zero follows its `size` bytes. */
const void *downhaul_output_bytes(const DownhaulOutput *output, size_t *size);
void downhaul_output_free(DownhaulOutput *output);

/* The JIT, on Linux with glibc, for x86-64 and AArch64 */

enum {
  DOWNHAUL_JIT_DEBUGGER = 1, /* Tell gdb of each module. */
  DOWNHAUL_JIT_PERF_MAP = 2  /* Append the names of functions to /tmp/perf-PID.map. */
};

/* Gives the address for a name that the JIT lacks, or NULL to go on to the process's symbols. It runs
 * on the thread that adds a module, and may add others. */
typedef void *(*DownhaulResolver)(void *context, const char *name);

/* `resolver` may be NULL. It gives NULL for a flag that it does not know. */
DownhaulJit *downhaul_jit_new(uint32_t flags, DownhaulResolver resolver, void *context);
/* Frees its modules too, the newest first, and their DownhaulModule. */
void downhaul_jit_free(DownhaulJit *jit);

/* Gives a name to a function or a variable of the host. */
bool downhaul_jit_define(const DownhaulJit *jit, const char *name, const void *address,
                         DownhaulMessages **messages);
/* Adds a shared library to the process for good, so that modules can use its symbols. */
bool downhaul_load_library(const char *path, DownhaulMessages **messages);

/* Compiles a module, links it and runs its constructors. A failure leaves the JIT as it was. */
DownhaulModule *downhaul_jit_add(const DownhaulJit *jit, const void *input, size_t size,
                                 const DownhaulOptions *options, DownhaulMessages **messages);
/* The same for `count` modules that may use each other, and that are freed as one. */
DownhaulModule *downhaul_jit_add_all(const DownhaulJit *jit, size_t count,
                                     const void *const *inputs, const size_t *sizes,
                                     const DownhaulOptions *options, DownhaulMessages **messages);
/* The address of what a module or downhaul_jit_define has defined, or NULL. */
void *downhaul_jit_lookup(const DownhaulJit *jit, const char *name);
/* Takes a module's names out of the JIT. Its destructors run and its memory goes as soon as no other
 * module uses it. Its code must not be running then. */
void downhaul_jit_remove(const DownhaulJit *jit, DownhaulModule *module);

/* Stack maps. Registers have DWARF's numbers. */

enum {
  DOWNHAUL_REGISTER = 1, /* The value is in `reg`. */
  DOWNHAUL_DIRECT,       /* It is `reg` plus `value`. */
  DOWNHAUL_INDIRECT,     /* It is in memory at `reg` plus `value`. */
  DOWNHAUL_CONSTANT      /* It is `value`. */
};

typedef struct DownhaulLocation {
  uint16_t kind, size, reg;
  int64_t value;
} DownhaulLocation;

typedef struct DownhaulLiveOut {
  uint16_t reg, size;
} DownhaulLiveOut;

typedef struct DownhaulStackMap {
  uint64_t id;
  uintptr_t address;   /* The return address of a statepoint, or else the first byte. */
  uintptr_t function;
  uint64_t frame_size; /* UINT64_MAX if it is not fixed. */
  size_t location_count;
  const DownhaulLocation *locations;
  size_t live_out_count;
  const DownhaulLiveOut *live_outs;
} DownhaulStackMap;

/* They rise by address, and live as long as the module. It gives NULL past the last. */
const DownhaulStackMap *downhaul_module_stack_map(const DownhaulModule *module, size_t index);
/* The first at this address, or NULL. */
const DownhaulStackMap *downhaul_module_stack_map_at(const DownhaulModule *module,
                                                     uintptr_t address);

#ifdef __cplusplus
}
#endif

#endif
