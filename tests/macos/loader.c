// Runs a Mach-O executable on Linux, as far as the tests need: `loader PROGRAM [ARGUMENT...]`.
//
// The program must have chained fixups. What it imports comes from glibc and libstdc++, but for
// the few routines below. The structures are those of <mach-o/loader.h> and <fixup-chains.h>.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SYMTAB = 2, SEGMENT = 0x19, MAIN = 0x80000028, CHAINED_FIXUPS = 0x80000034 };
enum { TERMINATORS = 0xa, THREAD_DATA = 0x11, THREAD_ZEROS = 0x12, INITIALIZERS = 0x16 };
enum { POINTER_64 = 2, NO_CHAIN = 0xffff, THREAD_BYTES = 1 << 18 };

struct header { uint32_t magic, cpu, subtype, type, commands, size, flags, reserved; };
struct command { uint32_t kind, size, words[]; };
struct section {
  char name[16], segment[16];
  uint64_t address, size;
  uint32_t offset, align, relocations, count, flags, reserved[3];
};
struct segment {
  uint32_t kind, size;
  char name[16];
  uint64_t address, memory_size, offset, file_size;
  uint32_t most_access, access, count, flags;
  struct section sections[];
};
struct symbol { uint32_t name; uint8_t type, section; uint16_t description; uint64_t value; };
struct fixups { uint32_t version, starts, imports, names, count, format, name_format; };
struct starts {
  uint32_t size;
  uint16_t page_size, format;
  uint64_t offset;
  uint32_t most;
  uint16_t pages, first[];
};

static const uint64_t BASE = 1ull << 32;
static char *file, *image;
static struct command *symbols;

#define EACH_COMMAND(it, wanted)                                                               \
  for (struct command *it = (void *)(file + sizeof(struct header));                            \
       (char *)it < file + sizeof(struct header) + ((struct header *)file)->size;              \
       it = (void *)((char *)it + it->size))                                                   \
    if (it->kind == wanted)
#define EACH_SECTION(it)                                                                       \
  EACH_COMMAND(command, SEGMENT)                                                               \
  for (struct section *it = ((struct segment *)command)->sections;                             \
       it < ((struct segment *)command)->sections + ((struct segment *)command)->count; it++)

static char *at(uint64_t address) { return image + (address - BASE); }

// Thread-local variables. A descriptor's last word is the offset into the thread's block. The
// routine changes only the registers that dyld's may.
__thread char thread_block[THREAD_BYTES] __attribute__((aligned(4096)));
void find_thread_local(void);
#ifdef __aarch64__
asm(".text\nfind_thread_local: ldr x16, [x0, 16]; mrs x17, tpidr_el0; add x0, x16, x17\n"
    "add x0, x0, :tprel_hi12:thread_block; add x0, x0, :tprel_lo12_nc:thread_block; ret");
#else
asm(".text\nfind_thread_local: mov 16(%rdi), %rax; add %fs:0, %rax\n"
    "lea thread_block@tpoff(%rax), %rax; ret");
#endif

static void fill_thread_block(void) {
  uint64_t start = 0;
  EACH_SECTION(section) {
    uint8_t type = section->flags;
    if (type != THREAD_DATA && type != THREAD_ZEROS) continue;
    if (!start) start = section->address;
    if (section->address + section->size - start > THREAD_BYTES) errx(1, "too much thread data");
    memcpy(thread_block + (section->address - start), at(section->address), section->size);
  }
}

struct task { void *(*run)(void *), *argument; };

static void *run_task(void *given) {
  struct task task = *(struct task *)given;
  free(given);
  fill_thread_block();
  return task.run(task.argument);
}

static int create_thread(pthread_t *id, pthread_attr_t *how, void *(*run)(void *), void *argument) {
  struct task *task = malloc(sizeof *task);
  *task = (struct task){run, argument};
  return pthread_create(id, how, run_task, task);
}

#ifdef __aarch64__
// Apple passes every unnamed argument on the stack. These take eight named ones, so that glibc's
// `va_list` starts there too.
#define REST long, long, long, long, long
#define FLOATS double, double, double, double, double, double, double
#define FORWARD(call)                                                                          \
  va_list list;                                                                                \
  va_start(list, last);                                                                        \
  int result = call;                                                                           \
  va_end(list);                                                                                \
  return result
static int print(char *format, long, long, REST, FLOATS, double last, ...) {
  FORWARD(vprintf(format, list));
}
static int print_to(FILE *to, char *format, long, REST, FLOATS, double last, ...) {
  FORWARD(vfprintf(to, format, list));
}
static int print_into(char *to, size_t size, char *format, REST, FLOATS, double last, ...) {
  FORWARD(vsnprintf(to, size, format, list));
}
#endif

static void fill_with_pattern(char *to, const char *pattern, size_t size) {
  for (size_t i = 0; i < size; i++) to[i] = pattern[i % 16];
}

static uint64_t stack_guard = 0x5a1e0ddba11c0de;

static const struct { const char *name; void *address; } OWN[] = {
    {"__tlv_bootstrap", find_thread_local},
    {"_pthread_create", create_thread},
    {"___stack_chk_guard", &stack_guard},
    {"_atexit", atexit},
    {"___bzero", bzero},
    {"___exp10", exp10},
    {"___exp10f", exp10f},
    {"_memset_pattern16", fill_with_pattern},
#ifdef __aarch64__
    {"_printf", print},
    {"_fprintf", print_to},
    {"_snprintf", print_into},
#endif
};

// A program imports its own weak definitions, which another image could replace.
static char *look_up(const char *name, int is_weak) {
  struct symbol *table = (void *)(file + symbols->words[0]);
  for (struct symbol *it = table; it < table + symbols->words[1]; it++)
    if (it->section && it->type & 1 && !strcmp(name, file + symbols->words[2] + it->name))
      return at(it->value);
  for (size_t i = 0; i < sizeof OWN / sizeof *OWN; i++)
    if (!strcmp(name, OWN[i].name)) return OWN[i].address;
  char *found = name[0] == '_' ? dlsym(RTLD_DEFAULT, name + 1) : NULL;
  if (!found && !is_weak) errx(1, "nothing defines %s", name);
  return found;
}

// The three formats are of one word, of that and an addend, and of the same in 64 bits.
static char *import(struct fixups *fixups, uint32_t index) {
  char *names = (char *)fixups + fixups->names;
  uint32_t *words = (uint32_t *)((char *)fixups + fixups->imports) + (index << (fixups->format - 1));
  if (fixups->format == 3) return look_up(names + words[1], words[0] >> 16 & 1) + *(int64_t *)(words + 2);
  return look_up(names + (words[0] >> 9), words[0] >> 8 & 1) + (fixups->format == 2 ? (int32_t)words[1] : 0);
}

static void follow_chain(struct fixups *fixups, char *place) {
  for (uint64_t word, next = 1; next; place += 4 * next) {
    memcpy(&word, place, 8);
    next = word >> 51 & 0xfff;
    if (word >> 63)
      word = (uint64_t)import(fixups, word & 0xffffff) + (word >> 24 & 0xff);
    else
      word = (uint64_t)at(word & 0xfffffffff) | (word >> 36 & 0xff) << 56;
    memcpy(place, &word, 8);
  }
}

static void fix_up(struct fixups *fixups) {
  uint32_t *segments = (void *)((char *)fixups + fixups->starts);
  for (uint32_t i = 1; i <= segments[0]; i++) {
    if (!segments[i]) continue;
    struct starts *starts = (void *)((char *)segments + segments[i]);
    if (starts->format != POINTER_64) errx(1, "unknown format of pointers");
    for (uint64_t page = 0; page < starts->pages; page++)
      if (starts->first[page] != NO_CHAIN)
        follow_chain(fixups, image + starts->offset + page * starts->page_size + starts->first[page]);
  }
}

static void map_segments(void) {
  uint64_t end = BASE;
  EACH_COMMAND(it, SEGMENT) end = ((struct segment *)it)->address + ((struct segment *)it)->memory_size;
  image = mmap(NULL, end - BASE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (image == MAP_FAILED) err(1, "mmap");
  EACH_COMMAND(it, SEGMENT) {
    struct segment *segment = (void *)it;
    if (segment->file_size) memcpy(at(segment->address), file + segment->offset, segment->file_size);
  }
}

// libgcc wants a zero after the frames. They end their segment's contents, so there is room.
void __register_frame(void *);
static void register_frames(void) {
  EACH_SECTION(section) if (!strcmp(section->name, "__eh_frame")) {
    if (*(uint32_t *)at(section->address + section->size)) errx(1, "nothing ends the frames");
    __register_frame(at(section->address));
  }
}

int main(int count, char **arguments) {
  FILE *input = count > 1 ? fopen(arguments[1], "rb") : NULL;
  if (!input || fseek(input, 0, SEEK_END)) errx(1, "usage: loader PROGRAM");
  file = mmap(NULL, ftell(input), PROT_READ, MAP_PRIVATE, fileno(input), 0);
  if (file == MAP_FAILED || ((struct header *)file)->magic != 0xfeedfacf) errx(1, "no Mach-O file");

  map_segments();
  EACH_COMMAND(it, SYMTAB) symbols = it;
  EACH_COMMAND(it, CHAINED_FIXUPS) fix_up((void *)(file + it->words[0]));
  EACH_COMMAND(it, SEGMENT) {
    struct segment *segment = (void *)it;
    if (!segment->address) continue;
    __builtin___clear_cache(at(segment->address), at(segment->address + segment->file_size));
    if (mprotect(at(segment->address), segment->memory_size, segment->access)) err(1, "mprotect");
  }
  register_frames();
  fill_thread_block();

  EACH_SECTION(section) {
    char *words = at(section->address);
    if ((uint8_t)section->flags == TERMINATORS)
      for (uint64_t i = 0; i < section->size; i += 8) atexit(*(void (**)(void))(words + i));
  }
  EACH_SECTION(section) {
    char *words = at(section->address);
    if ((uint8_t)section->flags == INITIALIZERS)
      for (uint64_t i = 0; i < section->size; i += 4) ((void (*)(void))(image + *(uint32_t *)(words + i)))();
  }
  EACH_COMMAND(it, MAIN) exit(((int (*)(int, char **))(image + it->words[0]))(count - 1, arguments + 1));
  errx(1, "the program has no entry");
}
