// Does each thing that its arguments name: a fault, or a change to its circumstances.
#include <arcrt.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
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
    if (strcmp(change, "old-abi") == 0) __objc_exec_class((size_t[4]){9});
    if (strcmp(change, "nobody") == 0 && getuid() == 0 && setuid(NOBODY) != 0) abort();
    if (strcmp(change, "chroot") == 0 && chroot(".") != 0) abort();
    if (strcmp(change, "no-descriptors") == 0) limit(RLIMIT_NOFILE, 0);
    if (strcmp(change, "descriptors") == 0) limit(RLIMIT_NOFILE, 64);
    if (strcmp(change, "close-all") == 0) closefrom(0);
    if (strcmp(change, "linger") == 0) {
        closefrom(3);
        if (write(STDOUT_FILENO, "\n", 1) == 1) getchar();
    }
    if (strcmp(change, "bare-shells") == 0) {
        clearenv();
        if (system(":") != 0 || pclose(popen(":", "r")) != 0) abort();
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

// 150 such findings are more than the memory shared with arcrt-check can hold.
static void flood(int findings) {
    static char name[20000];
    static int made;
    while (findings-- > 0) {
        snprintf(name, sizeof name, "%019000d", made++);
        over_release(arcrt_class_create(name, 16, NULL));
    }
}

static atomic_int stage, reporter;

// Holds up a report as it opens a library for its symbols, until the main thread is ending the process.
int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    if (gettid() == reporter && stage == 0) {
        for (stage = 1; stage == 1;) usleep(1000);
        usleep(100000);
    }
    return openat(AT_FDCWD, path, flags, mode);
}

static void over_release_second(void) { over_release(arcrt_class_create("Second", 16, NULL)); }

// Its stack passes through the C library, which no earlier report has read.
static void *report_slowly(void *unused) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    reporter = gettid();
    pthread_once(&once, over_release_second);
    return idle(unused);
}

static void end_during_report(bool is_abrupt) {
    over_release(arcrt_class_create("First", 16, NULL));
    pthread_t thread;
    pthread_create(&thread, NULL, report_slowly, NULL);
    while (stage == 0) usleep(1000);
    if (is_abrupt) _exit(0);
    stage = 2;
    exit(0);
}

#define TEN_TIMES(code) code code code code code code code code code code

// The checks ask the loader about each call that they have not seen.
static void *make_new_calls(void *object) {
    TEN_TIMES(TEN_TIMES(TEN_TIMES(objc_retain(object); objc_release(object);)))
    objc_release(object);
    stage = 1;
    return NULL;
}

static void fork_beside_new_calls(Class class) {
    pthread_t thread;
    pthread_create(&thread, NULL, make_new_calls, arcrt_new(class));
    for (int children = 0; stage == 0 && children < 100; children++) {
        if (fork() != 0) continue;
        alarm(20);
        objc_release(arcrt_new(class));
        _exit(0);
    }
    for (int status; wait(&status) > 0;)
        if (status != 0) abort();
    pthread_join(thread, NULL);
}

static void *wait_for_input(void *unused) {
    flockfile(stdin);
    stage = 1;
    return idle(unused);
}

static void loop_beside_reader(Class class) {
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_input, NULL);
    while (stage == 0) usleep(1000);
    id object = arcrt_new(class);
    objc_release(object);
    printf("buffered");
    for (alarm(60);;) objc_retain(object);
}

int main(int argc, char **argv) {
    Class class = Nil;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "exec") == 0) return execv("/proc/self/exe", argv + i);
        change_circumstances(argv[i]);
        if (!class) class = arcrt_class_create("Odd \"name\" \\N &lt;", 16, NULL);
        if (strcmp(argv[i], "over-release") == 0) over_release(class);
        if (strcmp(argv[i], "branches") == 0) branch(class, 17);
        if (strcmp(argv[i], "flood") == 0) flood(150);
        if (strcmp(argv[i], "splash") == 0) flood(2);
        if (strstr(argv[i], "exit-in-report")) end_during_report(argv[i][0] == '_');
        if (strcmp(argv[i], "forks") == 0) fork_beside_new_calls(class);
        if (strcmp(argv[i], "loop") == 0) loop_beside_reader(class);
        id object = arcrt_new(class);
        if (strcmp(argv[i], "cycle") == 0) objc_setAssociatedObject(object, "key", object, OBJC_ASSOCIATION_RETAIN);
        objc_release(object);
        if (strcmp(argv[i], "zombie") == 0) objc_retain(object);
    }
}
