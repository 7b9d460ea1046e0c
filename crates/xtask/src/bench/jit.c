/* Adds a function of ten lines to a live JIT and calls it, with Downhaul and with LLVM's ORC at -O0.
 * It prints the median microseconds of each. Then it adds and frees many modules, and prints the
 * resident kilobytes after the first thousand and after the last. */

#include <downhaul.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 20, PER_ROUND = 100, SAMPLES = ROUNDS * PER_ROUND, WARM = 1000, CYCLES = 100000 };
typedef long (*Function)(long);

static char name[32], text[1024];

static void write_module(int number) {
  snprintf(name, sizeof name, "f%d", number);
  snprintf(text, sizeof text,
           "define i64 @%s(i64 %%n) {\n"
           "entry:\n  br label %%loop\n"
           "loop:\n"
           "  %%i = phi i64 [ 0, %%entry ], [ %%next, %%loop ]\n"
           "  %%sum = phi i64 [ %d, %%entry ], [ %%more, %%loop ]\n"
           "  %%square = mul i64 %%i, %%i\n"
           "  %%mixed = xor i64 %%square, %%n\n"
           "  %%more = add i64 %%sum, %%mixed\n"
           "  %%next = add i64 %%i, 1\n"
           "  %%again = icmp slt i64 %%next, %%n\n"
           "  br i1 %%again, label %%loop, label %%done\n"
           "done:\n  ret i64 %%more\n}\n",
           name, number);
}

static void require(int condition) {
  if (!condition) exit(1);
}

static DownhaulJit *downhaul;
static DownhaulModule *latest;
static LLVMOrcLLJITRef orc;

static Function add_to_downhaul(void) {
  require((latest = downhaul_jit_add(downhaul, text, strlen(text), NULL, NULL)) != NULL);
  return (Function)downhaul_jit_lookup(downhaul, name);
}

/* All modules share a context, which is ORC's quickest way. */
static LLVMContextRef context;
static LLVMOrcThreadSafeContextRef shared_context;

static Function add_to_orc(void) {
  LLVMModuleRef module;
  LLVMOrcExecutorAddress address;
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), name, 1);
  require(!LLVMParseIRInContext(context, buffer, &module, NULL));
  require(!LLVMOrcLLJITAddLLVMIRModule(orc, LLVMOrcLLJITGetMainJITDylib(orc),
                                       LLVMOrcCreateNewThreadSafeModule(module, shared_context)));
  require(!LLVMOrcLLJITLookup(orc, &address, name));
  return (Function)address;
}

static void start_orc(void) {
  LLVMTargetRef target;
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  char *triple = LLVMGetDefaultTargetTriple();
  require(!LLVMGetTargetFromTriple(triple, &target, NULL));
  LLVMTargetMachineRef machine = LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelNone,
                                                         LLVMRelocPIC, LLVMCodeModelSmall);
  LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
  LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(
      builder, LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(machine));
  require(!LLVMOrcCreateLLJIT(&orc, builder));
  context = LLVMContextCreate();
  shared_context = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static double time_one(Function (*add)(void), int number) {
  write_module(number);
  double start = microseconds();
  require(add()(3) == number + 12);
  return microseconds() - start;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static long resident_kilobytes(void) {
  long pages;
  FILE *file = fopen("/proc/self/statm", "r");
  require(file && fscanf(file, "%*d %ld", &pages) == 1);
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE) / 1024;
}

/* With an argument, Downhaul packs its code. */
int main(int argc, char **argv) {
  static double times[2][SAMPLES];
  Function (*racers[2])(void) = {add_to_downhaul, add_to_orc};
  downhaul = downhaul_jit_new(argc > 1 ? DOWNHAUL_JIT_PACK_CODE : 0, NULL, NULL);
  start_orc();
  for (int first = 0; first < SAMPLES; first += PER_ROUND)
    for (int racer = 0; racer < 2; racer++)
      for (int number = first; number < first + PER_ROUND; number++)
        times[racer][number] = time_one(racers[racer], number);
  for (int racer = 0; racer < 2; racer++) {
    qsort(times[racer], SAMPLES, sizeof(double), compare);
    printf("%f ", times[racer][SAMPLES / 2]);
  }
  for (int cycle = 1; cycle <= CYCLES; cycle++) {
    time_one(add_to_downhaul, SAMPLES + cycle);
    downhaul_jit_remove(downhaul, latest);
    if (cycle == WARM || cycle == CYCLES) printf("%ld ", resident_kilobytes());
  }
}
