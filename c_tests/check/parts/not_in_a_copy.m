// Ends a copy of the process that calls a function in which it might wait for one of glibc's locks.
// cflags: -x c
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t size);

static pid_t owner;

static void take_over(void) { owner = getpid(); }

// A copy is made without the fork handlers.
void forbid_locks_in_copies(void) {
    take_over();
    pthread_atfork(NULL, NULL, take_over);
}

static void end_if_a_copy(void) {
    if (owner && owner != getpid()) _exit(1);
}

void *malloc(size_t size) {
    end_if_a_copy();
    return __libc_malloc(size);
}

// From 2.41 on, it takes a lock on a thread's first call.
ssize_t getrandom(void *bytes, size_t length, unsigned flags) {
    end_if_a_copy();
    return syscall(SYS_getrandom, bytes, length, flags);
}
