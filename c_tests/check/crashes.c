// A crash that the program does not handle is a finding, and still ends the process by its signal.
// checks: own
#include "parts/memory.h"
#include <pthread.h>
#include <sys/mman.h>

OWN_FRAME static void null_pointer(void) { GUILTY(((volatile int *)hidden(NULL))[2] = 0); }

OWN_FRAME static void wild_call(void) {
    GUILTY(((void (*)(void))hidden((void *)64))());
    NO_TAIL_CALL;
}

OWN_FRAME static void aborts(void) { GUILTY(abort()); }

OWN_FRAME static void off_the_end(void) {
    size_t page = getpagesize();
    volatile char *block = GUILTY(aligned_alloc(page, 2 * page));
    CHECK_EQ(mprotect((void *)(block + page), page, PROT_NONE), 0);
    GUILTY(block[page + 8] = 0);
}

OWN_FRAME static void pointer_from_freed_memory(void) {
    long *volatile *block = hidden(calloc(2, sizeof(long *)));
    free(block);
    GUILTY(*(volatile long *)block[1] = 0);
}

OWN_FRAME static void *recurse(void *depth) {
    if (hidden(depth)) hidden(recurse(depth));
    return depth;
}

OWN_FRAME static void use_a_large_frame(void) {
    char frame[1 << 18];
    *(volatile char *)hidden(frame) = 0;
}

OWN_FRAME static void *call_for_a_large_frame(void *unused) { return use_a_large_frame(), hidden(unused); }

OWN_FRAME static void overflows_at_once(void) {
    pthread_t thread;
    pthread_attr_t small;
    CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 1 << 17) && !pthread_attr_setguardsize(&small, 1 << 20));
    CHECK_EQ(pthread_create(&thread, &small, call_for_a_large_frame, NULL), 0);
    pthread_join(thread, NULL);
}

OWN_FRAME static void overflows_a_thread(void) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, recurse, box_class()), 0);
    pthread_join(thread, NULL);
}

static void step_aside(int number) { signal(number, SIG_DFL); }

OWN_FRAME static void after_its_handler_gives_up(void) {
    CHECK(signal(SIGSEGV, step_aside) == SIG_DFL);
    null_pointer();
}

static void leave(__attribute__((unused)) int signal) { _exit(0); }

OWN_FRAME static void handled(void) {
    signal(SIGSEGV, leave);
    null_pointer();
}

OWN_FRAME static void killed_from_outside(void) {
    pid_t victim = getpid();
    if (!fork()) _exit(kill(victim, SIGABRT));
    for (;;) pause();
}

int main(int argc, char **argv) {
    box_class();
    PLAY_IF_NAMED(null_pointer);
    PLAY_IF_NAMED(wild_call);
    PLAY_IF_NAMED(aborts);
    PLAY_IF_NAMED(off_the_end);
    PLAY_IF_NAMED(pointer_from_freed_memory);
    PLAY_IF_NAMED(overflows_a_thread);
    PLAY_IF_NAMED(overflows_at_once);
    PLAY_IF_NAMED(after_its_handler_gives_up);
    PLAY_IF_NAMED(handled);
    PLAY_IF_NAMED(killed_from_outside);

    CHECK_CONTAINS(only_report("null_pointer", NULL, SIGSEGV), "crashes: the program crashed with SIGSEGV", "null pointer");
    CHECK_CONTAINS(only_report("wild_call", NULL, SIGSEGV), "SIGSEGV, at wild_call");
    CHECK_CONTAINS(only_report("aborts", NULL, SIGABRT), "the program aborted with SIGABRT, at aborts");
    CHECK_IN_ORDER(only_report("off_the_end", NULL, SIGSEGV), "bytes into a block from malloc", "Allocated");
    if (sees_followed_patterns())
        CHECK_CONTAINS(only_report("pointer_from_freed_memory", NULL, SIGSEGV), "read from freed memory", "--guard");
    CHECK_CONTAINS(only_report("overflows_a_thread", NULL, SIGSEGV), "stack is used up", "recurse");
    CHECK_IN_ORDER(only_report("overflows_at_once", NULL, SIGSEGV), "use_a_large_frame", "call_for_a_large_frame");
    only_report("after_its_handler_gives_up", NULL, SIGSEGV);
    check_silent("handled", NULL);
    Outcome outcome = run_self("killed_from_outside", "ARCRT_CHECK=all", NULL);
    CHECK_KILLED(outcome, SIGABRT);
    CHECK_LACKS(outcome.err, "objc[");
    CHECK_LACKS(run_self("null_pointer", "ARCRT_CHECK=leaks", NULL).err, "objc[");
}
