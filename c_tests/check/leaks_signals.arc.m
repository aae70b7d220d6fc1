// The search when a signal is about to end the process.
// uses: foundation
// skip: checked (it sets the checks up itself)
// skip: qemu valgrind tsan (they have their own ideas of signals and forks)
#include "parts/screen.h"
#include "parts/vectors.h"
#include <malloc.h>
#include <objc/objc-internal.h>
#include <pthread.h>
#include <semaphore.h>

static void send_later(int signal) {
    pid_t parent = getpid();
    @autoreleasepool { cycle(); }
    if (fork() == 0) usleep(20000), kill(parent, signal), _exit(0);
}

static void terminated_while_idle(void) {
    send_later(SIGTERM);
    pause();
    FAIL("it went on");
}

static void interrupted_while_busy(void) {
    send_later(SIGINT);
    for (;;) top = [Screen new];
}

static sem_t is_busy;

static void *terminate(void *unused) {
    sem_wait(&is_busy);
    usleep(20000);
    kill(getpid(), SIGTERM);
    return unused;
}

static void start_thread(void *(*body)(void *)) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, body, NULL), 0);
}

static void terminated_by_a_watchdog(void) {
    @autoreleasepool { cycle(); }
    start_thread(terminate);
    sem_post(&is_busy);
    for (;;) top = [Screen new];
}

// The signal then arrives at the end of a system call that malloc makes under its lock.
static void terminated_while_trimming(void) {
    @autoreleasepool { cycle(); }
    static void *volatile freed, *volatile kept;
    freed = malloc(100000), kept = malloc(100000);
    free(freed);
    start_thread(terminate);
    sem_post(&is_busy);
    for (;;) {
        malloc_trim(0);
        // The search needs a moment outside glibc.
        for (int i = 0; i < 300; i++) CHECK(kept);
    }
}

static void *terminate_and_exit(void *unused) {
    terminate(unused);
    usleep(20000);
    exit(0);
}

// The main thread never leaves glibc, so the signal is still put off when the other exits.
static void terminated_before_exit(void) {
    @autoreleasepool { cycle(); }
    pthread_spinlock_t lock;
    pthread_spin_init(&lock, 0);
    start_thread(terminate_and_exit);
    sem_post(&is_busy);
    for (;;) pthread_spin_lock(&lock);
}

// With the optimiser on, no frame of the program's lies between the runtime and raise.
@interface Quitter : NSObject
@end
@implementation Quitter
+ (void)initialize {
    raise(SIGTERM);
}
@end

static void terminated_by_a_tail_call(void) {
    [Quitter class];
    _exit(1);
}

static void *terminate_the_spinner(void *unused) {
    await_vector();
    kill(getpid(), SIGTERM);
    return unused;
}

static void terminated_with_a_vector(void) {
    start_thread(terminate_the_spinner);
    spin_with_only_a_vector(DISGUISED((__bridge_retained void *)[Screen new]));
}

static __unsafe_unretained id crowd[4];

// Each store takes two locks, and often sleeps for the second.
static void *store_weakly(void *unused) {
    __attribute__((unused)) __weak id variable;
    for (unsigned i = 0;; i++) variable = crowd[i % 4];
    return unused;
}

static void terminated_in_a_crowd(void) {
    top = [Screen new];
    top.next = @[ [Screen new], [Screen new], [Screen new], [Screen new] ];
    for (int i = 0; i < 4; i++) crowd[i] = top.next[i];
    send_later(SIGTERM);
    for (int i = 0; i < 6; i++) start_thread(store_weakly);
    store_weakly(NULL);
}

static void (*replaced)(int, siginfo_t *, void *);

static void pass_on(int signal, siginfo_t *info, void *context) {
    if ((void *)replaced != (void *)SIG_DFL) replaced(signal, info, context);
}

static void with_its_own_handler(void) {
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO}, old;
    sigaction(SIGTERM, &action, &old);
    replaced = old.sa_sigaction;
    raise(SIGTERM);
}

static void terminated_after_signal(void) {
    signal(SIGTERM, signal(SIGTERM, SIG_IGN));
    terminated_while_idle();
}

static void (*replaced_once)(int);

static void pass_on_once(int signal) {
    if (replaced_once != SIG_DFL) replaced_once(signal);
}

static void with_a_one_shot_handler(void) {
    replaced_once = sysv_signal(SIGTERM, pass_on_once);
    raise(SIGTERM);
}

static pid_t original;

static void notice_a_copy(int signal) {
    if (getpid() != original) _exit(signal);
}

// As a terminal does, it signals the whole group, and so the copy that searches too.
static void signalled_as_a_group(void) {
    original = getpid();
    CHECK_EQ(setpgid(0, 0), 0);
    signal(SIGWINCH, notice_a_copy);
    if (fork() == 0) {
        signal(SIGWINCH, SIG_IGN);
        while (getppid() == original) kill(0, SIGWINCH), usleep(100);
        _exit(0);
    }
    top = [Screen new];
    for (int i = 0; i < 20000; i++) {
        Screen *screen = [Screen new];
        screen.next = top, top = screen;
    }
}

// The runtime blocks signals in between, and unblocks them while it still has most of its locks.
static void raise_under_locks(void) {
    _objc_atfork_prepare();
    raise(SIGTERM);
    _objc_atfork_parent();
}

static void terminated_under_locks(void) {
    @autoreleasepool { cycle(); }
    raise_under_locks();
    pause();
}

static void terminated_before_exec(void) {
    top = [Screen new];
    for (int i = 0; i < 10; i++) {
        TestChild child = test_fork();
        if (child.pid == 0) {
            if (i % 2) raise_under_locks();
            execl("/bin/sleep", "sleep", "20", NULL);
        }
        if (i % 2 == 0) kill(child.pid, SIGTERM);
        CHECK_KILLED(test_wait(child), SIGTERM);
    }
}

static ssize_t deliver_late(void *action, const char *bytes, size_t size) {
    ((struct sigaction *)action)->sa_handler(SIGTERM);
    return bytes ? (ssize_t)size : 0;
}

// The kernel may have chosen the handler just before exit removed it. Streams are flushed after that.
static void terminated_during_exit(void) {
    static struct sigaction action;
    sigaction(SIGTERM, NULL, &action);
    fputc('x', fopencookie(&action, "w", (cookie_io_functions_t){.write = deliver_late}));
    exit(0);
}

static void check_searched_at(int signal, const char *scenario) {
    Outcome outcome = run_self(scenario, "ARCRT_CHECK=all", NULL);
    CHECK_KILLED(outcome, signal);
    CHECK_CONTAINS(outcome.err, path);
}

int main(int argc, char **argv) {
    sem_init(&is_busy, 0, 0);
    @autoreleasepool {
        PLAY_IF_NAMED(terminated_while_idle);
        PLAY_IF_NAMED(interrupted_while_busy);
        PLAY_IF_NAMED(terminated_by_a_watchdog);
        PLAY_IF_NAMED(terminated_while_trimming);
        PLAY_IF_NAMED(terminated_before_exit);
        PLAY_IF_NAMED(terminated_by_a_tail_call);
        PLAY_IF_NAMED(terminated_with_a_vector);
        PLAY_IF_NAMED(terminated_in_a_crowd);
        PLAY_IF_NAMED(with_its_own_handler);
        PLAY_IF_NAMED(terminated_after_signal);
        PLAY_IF_NAMED(with_a_one_shot_handler);
        PLAY_IF_NAMED(signalled_as_a_group);
        PLAY_IF_NAMED(terminated_under_locks);
        PLAY_IF_NAMED(terminated_before_exec);
        PLAY_IF_NAMED(terminated_during_exit);
    }
    signal(SIGINT, SIG_DFL);
    check_searched_at(SIGTERM, "terminated_while_idle");
    // With both the runtime and malloc in the program, nothing tells where it is safe to search.
    if (!(test_mode_is("static") && test_mode_is("asan"))) {
        check_searched_at(SIGINT, "interrupted_while_busy");
        // A search that starts under a lock hangs, but most moments are safe by luck.
        for (int i = 0; i < 3; i++) {
            check_searched_at(SIGTERM, "terminated_by_a_watchdog");
            check_searched_at(SIGTERM, "terminated_in_a_crowd");
        }
    }
    CHECK_KILLED(run_self("terminated_by_a_tail_call", "ARCRT_CHECK=all", NULL), SIGTERM);
    Outcome spinning = run_self("terminated_with_a_vector", "ARCRT_CHECK=all", NULL);
    CHECK_KILLED(spinning, SIGTERM);
    check_leaks("terminated_with_a_vector", spinning, 0, 0);
    CHECK_SILENT(with_its_own_handler);
    check_searched_at(SIGTERM, "terminated_after_signal");
    CHECK_SILENT(with_a_one_shot_handler);
    CHECK_KILLED(run_self("terminated_during_exit", "ARCRT_CHECK=all", NULL), SIGTERM);
    if (!sees_plain_memory()) return 0;

    check_searched_at(SIGTERM, "terminated_while_trimming");
    check_searched_at(SIGTERM, "terminated_before_exit");
    check_searched_at(SIGTERM, "terminated_under_locks");
    CHECK_SILENT(terminated_before_exec);
    CHECK_SILENT(signalled_as_a_group);
}
