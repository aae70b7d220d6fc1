// A signal handler may retain, and release where that is not the last, whatever it has interrupted.
// skip: raw-isa (a raw count is kept under a lock)
// skip: tsan (every retain then runs the tool's own code)
// skip: debug (it would take the interrupted lock for one of the handler's)
// skip: valgrind qemu (they deliver signals only between blocks of code, and slowly)
#include "probe.h"
#include "racing.h"
#include <Block.h>
#include <sys/time.h>
#include <sys/wait.h>

// Enough to move halves of the count to the side table and back many times.
enum { SIGNALS = 1500 };

static id object, weak, block;
static volatile sig_atomic_t left;
static void (*volatile in_handler)(void);

static void on_signal(int number UNUSED) {
    if (!left) return;
    in_handler();
    left--;
}

static void retain_both(void) { objc_retain(object), objc_retain(block); }
static void release_both(void) { objc_release(object), objc_release(block); }

static void count_a_little(void) { retain_both(), release_both(); }
static void count_past_the_isa(void) { retain_times(object, 300), release_times(object, 300); }

static void hold_locks(void) {
    objc_release(objc_loadWeakRetained(&weak));
    void *volatile memory = malloc(5000);
    free(memory);
}

static void interrupt(void (*work)(void), void (*handler)(void)) {
    in_handler = handler;
    for (left = SIGNALS; left;) work();
}

static void each_kind_of_work(void) {
    void (*const kinds[])(void) = {count_a_little, count_past_the_isa, hold_locks};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        interrupt(kinds[i], retain_both);
        CHECK_EQ(count_of(object), 1 + SIGNALS);
        CHECK_EQ(count_of(block), 1 + SIGNALS);
        interrupt(kinds[i], release_both);
        CHECK_EQ(count_of(object), 1);
        CHECK_EQ(count_of(block), 1);
    }
}

static void nothing(void) {}

static void count_in_handlers(void) {
    while (left) hold_locks();
}

// `fork` waits for the lock of `malloc` that the handler has interrupted. A child has none of the other
// thread's references to give up, but must still have this thread's.
static void fork_beside_handlers(void) {
    sigset_t alarms;
    sigemptyset(&alarms), sigaddset(&alarms, SIGALRM);
    retain_times(object, 1000);
    in_handler = count_past_the_isa;
    left = SIGNALS;
    pthread_t thread = start_thread(count_in_handlers);
    pthread_sigmask(SIG_BLOCK, &alarms, NULL);
    for (int status; left;) {
        if (!fork()) count_past_the_isa(), release_times(object, 1000), _exit(count_of(object) < 1);
        CHECK(wait(&status) > 0);
        CHECK_EQ(status, 0);
    }
    join(thread);
    release_times(object, 1000);
    CHECK_EQ(count_of(object), 1);
}

int main(int count, char **arguments UNUSED) {
    // A lone thread counts in another way where glibc has no restartable sequences.
    if (count == 1) CHECK_EXITED(run_self("again", "GLIBC_TUNABLES=glibc.pthread.rseq=0", NULL), 0);
    objc_initWeak(&weak, object = new_probe());
    block = (id)Block_copy(^{ return count; });
    count_a_little();
    signal(SIGALRM, on_signal);
    struct itimerval often = {{0, 100}, {0, 100}}, never = {{0, 0}, {0, 0}};

    setitimer(ITIMER_REAL, &often, NULL);
    each_kind_of_work();
    setitimer(ITIMER_REAL, &never, NULL);

    // From here on, locks are really taken.
    on_another_thread(nothing);
    setitimer(ITIMER_REAL, &often, NULL);
    each_kind_of_work();
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    fork_beside_handlers();
    setitimer(ITIMER_REAL, &never, NULL);

    release_both();
    CHECK_ALIVE(0);
}
