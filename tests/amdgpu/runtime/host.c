// Runs each of KERNELS on the host, and writes what it leaves in its first buffer. The arguments are
// the numbers of groups and then of items, in three dimensions each. SOURCE names the kernels' file.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include SOURCE

enum { MOST_ITEMS = 256, STACK_BYTES = 1 << 16 };

static void (*const kernels[])(PARAMETERS) = {KERNELS};
static uint sizes[2][3], current_kernel, current_group, current_item, running;
static uint output[WORDS], input[WORDS];
static ucontext_t scheduler, contexts[MOST_ITEMS];
static char stacks[MOST_ITEMS][STACK_BYTES], has_ended[MOST_ITEMS];

static uint coordinate(uint index, const uint *size, int dimension) {
  for (int below = 0; below < dimension; below++) index /= size[below];
  return index % size[dimension];
}

uint groups(int dimension) { return sizes[0][dimension]; }
uint items(int dimension) { return sizes[1][dimension]; }
uint group(int dimension) { return coordinate(current_group, sizes[0], dimension); }
uint item(int dimension) { return coordinate(current_item, sizes[1], dimension); }
void sync(void) { swapcontext(&contexts[current_item], &scheduler); }

const uint *gather(uint value) {
  static uint values[MOST_ITEMS];
  sync();
  values[current_item] = value;
  sync();
  return values + current_item / 32 * 32;
}

static void start(void) {
  kernels[current_kernel](output, input, 37);
  has_ended[current_item] = 1;
  running--;
}

static void run_group(uint count) {
  for (uint index = 0; index < count; index++) {
    getcontext(&contexts[index]);
    contexts[index].uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = STACK_BYTES};
    contexts[index].uc_link = &scheduler;
    makecontext(&contexts[index], start, 0);
    has_ended[index] = 0;
  }
  for (running = count; running > 0;)
    for (current_item = 0; current_item < count; current_item++)
      if (!has_ended[current_item]) swapcontext(&scheduler, &contexts[current_item]);
}

int main(int count, char **arguments) {
  if (count != 7 || fread(input, 1, sizeof input, stdin) != sizeof input) return 1;
  for (int index = 0; index < 6; index++) sizes[index / 3][index % 3] = atoi(arguments[index + 1]);
  for (; current_kernel < sizeof kernels / sizeof *kernels; current_kernel++) {
    memset(output, 0, sizeof output);
    for (current_group = 0; current_group < groups(0) * groups(1) * groups(2); current_group++)
      run_group(items(0) * items(1) * items(2));
    fwrite(output, 1, sizeof output, stdout);
  }
}
