/* Compiles a module to assembly, and then runs it in this process. */
#include <downhaul.h>
#include <stdio.h>
#include <string.h>

static const char IR[] = "declare i32 @twice(i32)\n"
                         "define i32 @answer() { %it = call i32 @twice(i32 21)  ret i32 %it }";

static int twice(int value) { return 2 * value; }

static int report(DownhaulMessages *messages) {
  const DownhaulMessage *message;
  for (size_t index = 0; (message = downhaul_messages_get(messages, index)); index++)
    fprintf(stderr, "%s\n", message->report);
  downhaul_messages_free(messages);
  return 1;
}

int main(void) {
  DownhaulMessages *messages;
  DownhaulOptions *options = downhaul_options_new();
  if (!downhaul_options_set(options, "filetype", "asm", &messages)) return report(messages);
  DownhaulOutput *output = downhaul_compile(IR, strlen(IR), options, &messages);
  if (!output) return report(messages);
  report(messages);
  fputs(downhaul_output_bytes(output, NULL), stdout);
  downhaul_output_free(output);
  downhaul_options_free(options);

  DownhaulJit *jit = downhaul_jit_new(0, NULL, NULL);
  if (!downhaul_jit_define(jit, "twice", (void *)twice, &messages)) return report(messages);
  if (!downhaul_jit_add(jit, IR, strlen(IR), NULL, &messages)) return report(messages);
  report(messages);
  int (*answer)(void) = (int (*)(void))downhaul_jit_lookup(jit, "answer");
  printf("%d\n", answer());
  downhaul_jit_free(jit);
}
