// Threads that do their work and then sleep until the program exits.
//
// When a thread ends, QEMU frees its processor while the others run on. A program that ended its
// threads has crashed there in `malloc`, on a loaded machine and with no code of Downhaul's in it.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
  void *(*work)(void *), *value;
  sem_t done;
} Thread;

static void *work_and_sleep(void *argument) {
  Thread *thread = argument;
  thread->value = thread->work(thread->value);
  sem_post(&thread->done);
  for (;;) pause();
}

static Thread *start_thread(void *(*work)(void *), void *argument) {
  Thread *thread = malloc(sizeof *thread);
  pthread_t handle;
  thread->work = work, thread->value = argument;
  if (sem_init(&thread->done, 0, 0) || pthread_create(&handle, 0, work_and_sleep, thread)) abort();
  return thread;
}

static void *await_thread(Thread *thread) {
  while (sem_wait(&thread->done)) {}
  return thread->value;
}
