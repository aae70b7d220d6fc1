// When the search runs: on a signal, in a child, and when a test or a debugger asks.
// uses: foundation
// skip: checked (it sets the checks up itself)
// skip: qemu valgrind tsan (they have their own ideas of signals and forks)
#include "parts/leaks.h"
#include "parts/vectors.h"
#include <Foundation/Foundation.h>
#include <arcrt.h>
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

@interface Screen : NSObject
@property(nonatomic) id next;
@property(nonatomic, weak) id previous;
@end

@implementation Screen
@end

static Screen *top;

OWN_FRAME static void cycle(void) {
    Screen *screen = [Screen new];
    screen.next = [NSMutableArray arrayWithObject:screen];
}

OWN_FRAME static void lose(void) {
    (void)(__bridge_retained void *)[Screen new];
    NO_TAIL_CALL;
}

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

static void terminated_with_a_vector(void) {
    start_thread(terminate);
    spin_with_only_a_vector(DISGUISED((__bridge_retained void *)[Screen new]), &is_busy);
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

static void in_child(void (*body)(void), int status) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        @autoreleasepool { body(); }
        exit(0);
    }
    int ending;
    CHECK_EQ(waitpid(child, &ending, 0), child);
    CHECK_EQ(WEXITSTATUS(ending), status);
}

static void add_to_inherited(void) { [top.next addObject:[Screen new]]; }
static void close_inherited(void) {
    Screen *screen = [Screen new];
    screen.next = top, top.previous = top.next = screen, top = nil;
}

static void children(void) {
    lose();
    top = [Screen new];
    top.next = [NSMutableArray new];
    for (int i = 0; i < 20000; i++) add_to_inherited();
    in_child(add_to_inherited, 0);
    in_child(cycle, FOUND);
    in_child(close_inherited, FOUND);
    in_child(lose, 0);
}

static void unable_to_fork(void) {
    top = [Screen new];
    // The limit does not bind the superuser.
    CHECK(getuid() != 0 || setuid(65534) == 0);
    CHECK_EQ(setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0}), 0);
}

static void expectations(void) {
    @autoreleasepool {
        arcrt_expect_dealloc([Screen new]);
        arcrt_expect_dealloc(nil);
    }
    CHECK_EQ(arcrt_check_deallocs(), 0);
    @autoreleasepool {
        Screen *screen = [Screen new];
        top = [Screen new];
        top.next = @[ screen ];
        GUILTY(arcrt_expect_dealloc(screen));
    }
    CHECK_EQ(arcrt_check_deallocs(), 1);
    CHECK_EQ(arcrt_check_deallocs(), 0);
}

static void expected_by_exit(void) {
    Screen *screen = [Screen new];
    screen.next = screen;
    arcrt_expect_dealloc(screen);
}

static void described(void) {
    top = [Screen new];
    @autoreleasepool {
        GUILTY(top.next = [Screen new]);
        top.previous = top.next;
    }
    arcrt_describe(top.next);
}

static void described_in_a_list(void) {
    @autoreleasepool {
        Screen *screen = [Screen new];
        top = [Screen new];
        top.next = @[ screen, screen, screen ];
        arcrt_describe(screen);
    }
}

static const char *const path = ": Screen._next -> NSMutableArray -> Screen";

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
        PLAY_IF_NAMED(children);
        PLAY_IF_NAMED(unable_to_fork);
        PLAY_IF_NAMED(expectations);
        PLAY_IF_NAMED(expected_by_exit);
        PLAY_IF_NAMED(described);
        PLAY_IF_NAMED(described_in_a_list);
        PLAY_IF_NAMED(cycle);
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

    CHECK_EQ(arcrt_check_deallocs(), -1);
    CHECK_ERROR(expectations, "Screen that was expected to die is alive: top -> Screen._next -> NSArray -> Screen");
    CHECK_CONTAINS(leaks_of("expected_by_exit", 2, 0), "is alive: (a cycle) Screen._next -> Screen");
    Outcome description = run_self("described", "ARCRT_CHECK=all", NULL);
    CHECK_EXITED(description, 0);
    CHECK_IN_ORDER(description.err, "held by: top -> Screen._next -> Screen", "Screen._next (0x", "owns it, set at", "Screen._previous (0x",
                   "does not own it", "allocated:", description.out, "outstanding retains:");
    CHECK_IN_ORDER(run_self("described_in_a_list", "ARCRT_CHECK=all", NULL).err, "NSArray (0x", " (3 times)\n");
    if (!sees_plain_memory()) return 0;

    check_searched_at(SIGTERM, "terminated_while_trimming");
    check_searched_at(SIGTERM, "terminated_before_exit");

    Outcome family = run_self("children", "ARCRT_CHECK=all", NULL);
    CHECK_EXITED(family, 0);
    CHECK_IN_ORDER(check_leaks("children", family, 2, 2), path, "Screen._next -> Screen._next -> Screen", "at lose ", "at lose ");

    Outcome stuck = run_self("unable_to_fork", "ARCRT_CHECK=all", NULL);
    CHECK_EXITED(stuck, FOUND);
    CHECK_CONTAINS(stuck.err, "the search for leaks could not run: cannot fork");

    if (dlopen("libmimalloc.so.2", RTLD_LAZY)) {
        Outcome preloaded = run_self("cycle", "ARCRT_CHECK=all", "LD_PRELOAD=libmimalloc.so.2", NULL);
        CHECK_CONTAINS(check_leaks("cycle", preloaded, 1, 0), path);
    }
}
