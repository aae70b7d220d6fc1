// Does each thing that its arguments name: a fault, or a change to its circumstances.
#include <arcrt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { NOBODY = 65534 };

void __objc_exec_class(const size_t *module);

static void limit(int resource, rlim_t most) {
    struct rlimit limits;
    getrlimit(resource, &limits);
    limits.rlim_cur = most;
    if (setrlimit(resource, &limits) != 0) abort();
}

static void *idle(void *unused) {
    for (;;) pause();
    return unused;
}

static void change_circumstances(const char *change) {
    pthread_t thread;
    if (strcmp(change, "crash") == 0) abort();
    if (strcmp(change, "gcc") == 0) __objc_exec_class(&(size_t){8});
    if (strcmp(change, "nobody") == 0 && getuid() == 0 && setuid(NOBODY) != 0) abort();
    if (strcmp(change, "chroot") == 0 && chroot(".") != 0) abort();
    if (strcmp(change, "no-descriptors") == 0) limit(RLIMIT_NOFILE, 0);
    if (strcmp(change, "descriptors") == 0) limit(RLIMIT_NOFILE, 64);
    if (strcmp(change, "close-all") == 0) closefrom(0);
    if (strcmp(change, "linger") == 0) {
        closefrom(3);
        if (write(STDOUT_FILENO, "\n", 1) == 1) getchar();
    }
    if (strcmp(change, "thread") == 0) pthread_create(&thread, NULL, idle, NULL);
    if (strcmp(change, "no-processes") == 0) limit(RLIMIT_NPROC, 0);
}

__attribute__((noinline)) static void over_release(Class class) {
    id object = arcrt_new(class);
    objc_release(object);
    objc_release(object);
    __asm__ volatile("");
}

// Reaches one bug through 2^depth different stacks.
__attribute__((noinline)) static void branch(Class class, int depth) {
    if (depth == 0) return over_release(class);
    branch(class, depth - 1);
    __asm__ volatile("nop");
    branch(class, depth - 1);
    __asm__ volatile("");
}

// More different findings than the memory shared with arcrt-check can hold.
static void flood(void) {
    static char name[20000];
    for (int i = 0; i < 150; i++) {
        snprintf(name, sizeof name, "%019000d", i);
        over_release(arcrt_class_create(name, 16, NULL));
    }
}

int main(int argc, char **argv) {
    Class class = Nil;
    for (int i = 1; i < argc; i++) {
        change_circumstances(argv[i]);
        if (!class) class = arcrt_class_create("Odd \"name\" \\N &lt;", 16, NULL);
        if (strcmp(argv[i], "over-release") == 0) over_release(class);
        if (strcmp(argv[i], "branches") == 0) branch(class, 17);
        if (strcmp(argv[i], "flood") == 0) flood();
        id object = arcrt_new(class);
        if (strcmp(argv[i], "cycle") == 0) objc_setAssociatedObject(object, "key", object, OBJC_ASSOCIATION_RETAIN);
        objc_release(object);
        if (strcmp(argv[i], "zombie") == 0) objc_retain(object);
    }
}
