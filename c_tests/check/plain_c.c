// Each check, and the census, in a program with no Objective-C in it.
// variant: -O0
// checks: own
#include "parts/gallery.h"
#include <arcrt.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <ucontext.h>

typedef struct {
    Class isa;
    id next;
} Link;

static void destroy_link(id link) { objc_storeStrong(&((Link *)link)->next, nil); }

static Class link_class(void) {
    static Class class;
    return class ? class : (class = arcrt_class_create("Link", sizeof(Link), destroy_link));
}

OWN_FRAME static id make_link(void) {
    id link = arcrt_new(link_class());
    NO_TAIL_CALL;
    return link;
}

OWN_FRAME static void over_release(void) {
    id link = make_link();
    objc_release(link);
    errno = EDOM;
    objc_release(link);
    CHECK_EQ(errno, EDOM);
}

static void over_release_on_signal(int signal) {
    (void)signal;
    over_release();
    NO_TAIL_CALL;
}

OWN_FRAME static void in_a_signal_handler(void) {
    signal(SIGUSR1, over_release_on_signal);
    raise(SIGUSR1);
    NO_TAIL_CALL;
}

static void in_a_coroutine(void) {
    static char stack[1 << 20];
    static ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, over_release, 0);
    swapcontext(&caller, &coroutine);
}

static void after_its_class_is_gone(void) {
    Class class = objc_allocateClassPair(link_class(), "Passing", 0);
    objc_registerClassPair(class);
    id object = class_createInstance(class, 0);
    objc_release(object);
    objc_disposeClassPair(class);
    objc_retain(object);
}

static void cycle(void) {
    id link = make_link();
    objc_storeStrong(&((Link *)link)->next, link);
    objc_release(link);
}

static void no_pool(void) { objc_autorelease(make_link()); }

static void pools_before_any_class(void) {
    void *outer = objc_autoreleasePoolPush();
    objc_autoreleasePoolPop(objc_autoreleasePoolPush());
    for (int i = 0; i < 3; i++) objc_autorelease(make_link());
    objc_autoreleasePoolPop(outer);
}

static id contested;

static void *store_often(void *unused) {
    for (int i = 0; i < 5000; i++) {
        id link = make_link();
        objc_storeStrong(&contested, link);
        objc_release(link);
    }
    return unused;
}

static void race(void) {
    pthread_t other;
    link_class();
    CHECK_EQ(pthread_create(&other, NULL, store_often, NULL), 0);
    store_often(NULL);
    pthread_join(other, NULL);
}

static void *never_store(void *unused) {
    pause();
    return unused;
}

static long times_asleep(void) {
    struct rusage usage;
    CHECK_EQ(getrusage(RUSAGE_THREAD, &usage), 0);
    return usage.ru_nvcsw;
}

// On a busy machine, one side of a race could otherwise finish before the other is first scheduled.
static void stores_pause_for_a_thread_that_has_touched_nothing(void) {
    pthread_t other;
    link_class();
    CHECK_EQ(pthread_create(&other, NULL, never_store, NULL), 0);
    long before = times_asleep();
    store_often(NULL);
    CHECK(times_asleep() - before >= 8);
}

static void tally(Class class, const char *site, size_t count, void *total) {
    CHECK(class == link_class());
    CHECK_CONTAINS(site, "make_link", "plain_c.c:");
    *(size_t *)total += count;
}

static void census(void) {
    static id kept[7];
    for (int i = 0; i < 7; i++) kept[i] = make_link();
    objc_release(kept[0]);
    size_t total = 0;
    CHECK(arcrt_census(tally, &total));
    CHECK_EQ(total, 6);
    CHECK_EQ(arcrt_count_live_objects(link_class()), 6);
    CHECK_EQ(arcrt_count_live_objects(Nil), 6);
    CHECK_EQ(arcrt_count_live_objects(object_getClass((id)link_class())), 0);
}

static void churn(void) {
    for (int i = 0; i < 100000; i++) objc_release(make_link());
    printf("%zu", mallinfo2().uordblks + mallinfo2().hblkhd);
}

static long heap_after_churn(const char *quarantine) {
    Outcome outcome = run_self("churn", "ARCRT_CHECK=all", quarantine, NULL);
    CHECK_EXITED(outcome, 0);
    return atol(outcome.out);
}

static void check_settings(void) {
    Outcome outcome = run_self("no_pool", "ARCRT_CHECK=zombies, Races", NULL);
    CHECK_EXITED(outcome, 0);
    CHECK_STR_EQ(outcome.err, "");

    outcome = run_self("no_pool", "ARCRT_CHECK=zombeis,pools", "ARCRT_CHECK_EXIT_CODE=7", NULL);
    CHECK_EXITED(outcome, 7);
    CHECK_IN_ORDER(outcome.err, "\"zombeis\"", "zombies, races, leaks, pools", "no pool");

    CHECK_KILLED(run_self("no_pool", "ARCRT_CHECK=1", "ARCRT_CHECK_HALT=yes", NULL), SIGABRT);

    outcome = run_self("census", "ARCRT_CHECK=census", NULL);
    CHECK_EXITED(outcome, 0);
    CHECK_IN_ORDER(outcome.err, "alive at exit: 6", "6", "96", "Link, from make_link");
    CHECK_EQ(arcrt_count_live_objects(Nil), -1);
    CHECK(!arcrt_census(tally, NULL));

    // A dead object's record takes most of its share, and is not from malloc.
    CHECK(heap_after_churn("ARCRT_CHECK_QUARANTINE=256k") < 256 << 10);
    CHECK(heap_after_churn("ARCRT_CHECK_QUARANTINE=8 MB") > 1 << 20);
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(over_release);
    PLAY_IF_NAMED(in_a_signal_handler);
    PLAY_IF_NAMED(in_a_coroutine);
    PLAY_IF_NAMED(after_its_class_is_gone);
    PLAY_IF_NAMED(cycle);
    PLAY_IF_NAMED(no_pool);
    PLAY_IF_NAMED(pools_before_any_class);
    PLAY_IF_NAMED(race);
    PLAY_IF_NAMED(stores_pause_for_a_thread_that_has_touched_nothing);
    PLAY_IF_NAMED(census);
    PLAY_IF_NAMED(churn);

    CHECK_FINDS(over_release, "release of an object of class Link", "This use, on thread 1:\n    over_release",
                "Allocated, on thread 1:\n    make_link", "main plain_c.c:");
    // The checks allocate, which ThreadSanitizer forbids in a handler.
    if (!test_mode_is("tsan"))
        CHECK_FINDS(in_a_signal_handler, "This use", "over_release_on_signal", "in_a_signal_handler", "Last released");
    if (!test_mode_is("asan") && !test_mode_is("tsan")) CHECK_FINDS(in_a_coroutine, "This use", "over_release");
    CHECK_FINDS(after_its_class_is_gone, "retain of an object that is already dead");
    CHECK_FINDS(cycle, ": Link.fields -> Link, at ");
    CHECK_FINDS(no_pool, "Link was autoreleased with no pool");
    CHECK_SILENT(pools_before_any_class);
    CHECK_FINDS(race, "two threads stored to contested", "store_often", "store_often");
    strict_reports_of("ARCRT_CHECK=races", "stores_pause_for_a_thread_that_has_touched_nothing", 0);
    check_settings();
}
