// Profiling calls at each entry and exit.
// cflags: -finstrument-functions-after-inlining
// levels: O2
#include <stdio.h>

#define APART __attribute__((noinline))

static void *callers[8];
static int depth;

APART double inner(double x, int n) { return x * n; }
APART double outer(double x, int n) { return inner(x + 1, n); }

__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *function, void *caller) {
  printf("enter %d %d\n", function == outer, function == inner);
  callers[depth++] = caller;
}

__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *function, void *caller) {
  printf("exit %d %d %d\n", function == outer, function == inner, callers[--depth] == caller);
}

int main(int count, char **names) { printf("%g\n", outer(count * 1.5, count + 2)); }
