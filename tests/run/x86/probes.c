// A frame that is larger than a thread's stack must hit the guard page, and not what lies below.
// targets: x86_64 i686
// cflags: -fstack-clash-protection
// levels: O1
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

enum { PAGE = 4096, STACK = 64 * PAGE };

static sigjmp_buf escape;
static char *guard;

static void on_fault(int signal, siginfo_t *info, void *context) {
  char *address = info->si_addr;
  puts(address >= guard && address < guard + PAGE ? "guard" : "elsewhere");
  siglongjmp(escape, 1);
}

static void (*volatile use)(void *);
static void ignore(void *memory) {}

__attribute__((noinline)) static void fixed(void) {
  char memory[STACK + 16 * PAGE];
  use(memory);
}

__attribute__((noinline)) static void dynamic(int bytes) { use(__builtin_alloca(bytes)); }

static void *run(void *unused) {
  static char spare[1 << 16];
  static volatile int bytes = STACK + 16 * PAGE;
  sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
  if (!sigsetjmp(escape, 1)) fixed();
  if (!sigsetjmp(escape, 1)) dynamic(bytes);
  return 0;
}

int main(void) {
  char *below = mmap(0, 2 * STACK + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  guard = below + STACK;
  use = ignore;
  mprotect(guard, PAGE, PROT_NONE);
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigaction(SIGSEGV, &action, 0);
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, guard + PAGE, STACK);
  pthread_create(&thread, &attributes, run, 0);
  return pthread_join(thread, 0);
}
