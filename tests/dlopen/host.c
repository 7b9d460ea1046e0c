// Loads the library that lies beside this program, and runs its `main`.
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments) {
  char path[4096];
  snprintf(path, sizeof path, "%s.so", arguments[0]);
  void *library = dlopen(path, RTLD_NOW);
  if (!library) return puts(dlerror()), 1;
  return ((int (*)(int, char **))dlsym(library, "main"))(count, arguments);
}
