/* What the header promises beyond the manual's example. */
#include <assert.h>
#include <downhaul.h>
#include <string.h>

#define TEXT(text) text, strlen(text)

static DownhaulMessages *messages;

/* Checks that there is just one message, and gives it. */
static const DownhaulMessage *only(uint32_t kind, const char *part) {
  const DownhaulMessage *message = downhaul_messages_get(messages, 0);
  assert(message && message->kind == kind && !downhaul_messages_get(messages, 1));
  assert(strstr(message->text, part) && strstr(message->report, part));
  return message;
}

static void refused(bool is_done, const char *part) {
  assert(!is_done);
  only(DOWNHAUL_ERROR, part);
  downhaul_messages_free(messages);
}

static void check_messages(void) {
  assert(!downhaul_compile(TEXT("define i32 @f() {\n  ret i32 %x\n}"), NULL, &messages));
  const DownhaulMessage *error = only(DOWNHAUL_ERROR, "%x");
  assert(error->line == 2 && error->column == 11 && !strcmp(error->global, "f") && !error->name);
  downhaul_messages_free(messages);

  const char *warned = "declare void @old() \"dontcall-warn\"=\"use new\"\n"
                       "define void @f() { call void @old(), !srcloc !{i64 7}  ret void }";
  size_t size;
  DownhaulOutput *output = downhaul_compile(TEXT(warned), NULL, &messages);
  const DownhaulMessage *warning = only(DOWNHAUL_WARNING, "use new");
  assert(!strcmp(warning->name, "attribute-warning") && warning->cookie == 7);
  assert(!memcmp(downhaul_output_bytes(output, &size), "\177ELF", 4) && size > 64);
  downhaul_messages_free(messages);
  downhaul_output_free(output);
}

static void check_refusals(void) {
  DownhaulOptions *options = downhaul_options_new();
  refused(downhaul_options_set(options, "O", "9", &messages), "takes one of 0, 1, 2, 3");
  refused(downhaul_options_set(options, "absent", "1", &messages), "`absent`");
  refused(downhaul_options_set(options, "mcpu", "\xff", &messages), "UTF-8");
  refused(downhaul_options_set(NULL, "O", "1", &messages), "NULL");
  refused(downhaul_compile(NULL, 1, NULL, &messages), "NULL");
  refused(downhaul_load_library("./absent.so", &messages), "absent.so");
  assert(!downhaul_compile(TEXT("nonsense"), NULL, NULL) && !downhaul_jit_new(8, NULL, NULL));
  assert(downhaul_options_set(options, "mtriple", "mips-linux-gnu", &messages) && !messages);
  DownhaulJit *jit = downhaul_jit_new(0, NULL, NULL);
  refused(downhaul_jit_add(jit, TEXT(""), options, &messages), "cannot run in this process");
  downhaul_jit_free(jit);
  downhaul_options_free(options);
  downhaul_jit_free(NULL), downhaul_options_free(NULL), downhaul_output_free(NULL);
}

static void *resolve(void *context, const char *name) { return strcmp(name, "seed") ? NULL : context; }

static void check_jit(void) {
  int seed = 5;
  const void *inputs[] = {
      "declare i32 @inner()  define i32 @outer() { %it = call i32 @inner()  ret i32 %it }",
      "@seed = external global i32  declare void @llvm.experimental.stackmap(i64, i32, ...)\n"
      "define i32 @inner() { %it = load i32, ptr @seed\n"
      "  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 3, i32 0, i64 -5000000000)\n"
      "  ret i32 %it }"};
  size_t sizes[] = {strlen(inputs[0]), strlen(inputs[1])};
  DownhaulJit *jit = downhaul_jit_new(DOWNHAUL_JIT_DEBUGGER, resolve, &seed);
  refused(downhaul_jit_add(jit, inputs[0], sizes[0], NULL, &messages), "`inner` is not defined");
  DownhaulModule *module = downhaul_jit_add_all(jit, 2, inputs, sizes, NULL, &messages);
  assert(module && !messages && ((int (*)(void))downhaul_jit_lookup(jit, "outer"))() == 5);

  const DownhaulStackMap *map = downhaul_module_stack_map(module, 0);
  assert(map->id == 3 && map->function == (uintptr_t)downhaul_jit_lookup(jit, "inner"));
  assert(map->location_count == 1 && map->live_out_count == 0 && map->frame_size < 64);
  assert(map->locations->kind == DOWNHAUL_CONSTANT && map->locations->value == -5000000000);
  assert(downhaul_module_stack_map_at(module, map->address) == map);
  assert(!downhaul_module_stack_map(module, 1) && !downhaul_module_stack_map_at(module, 0));
  downhaul_jit_remove(jit, module);
  assert(!downhaul_jit_lookup(jit, "outer"));
  downhaul_jit_free(jit);
}

int main(void) {
  assert(!strcmp(downhaul_version(), VERSION));
  check_messages();
  check_refusals();
  check_jit();
}
