// Preloaded, this sends the program an interrupt when half of its output is written.
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int file, const void *bytes, size_t count) {
    static int has_interrupted;
    if (file <= STDERR_FILENO || has_interrupted++)
        return syscall(SYS_write, file, bytes, count);
    ssize_t written = syscall(SYS_write, file, bytes, count / 2);
    raise(SIGINT);
    return written;
}
