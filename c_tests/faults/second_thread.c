// The process's second thread appears inside user code that the runtime called, and at once shares
// what the first thread was working on. Each place gets a fresh, single-threaded process.
#include "pool_page.h"
#include "racing.h"

enum { OFFSET = offsetof(Probe, held) };

static char key;
static id shared, weak;
static long total;
static pthread_t second;
static bool has_started;

static void use_shared_state(void) {
    for (long round = scaled(5000); round > 0; round--) {
        void *pool = objc_autoreleasePoolPush();
        retain_times(shared, 20);
        release_times(shared, 20);
        CHECK_PTR_EQ(objc_loadWeak(&weak), shared);
        id value = objc_autorelease(new_probe());
        objc_setProperty_atomic(shared, NULL, value, OFFSET);
        CHECK(objc_getProperty(shared, NULL, OFFSET, YES));
        objc_setAssociatedObject(shared, &key, value, OBJC_ASSOCIATION_RETAIN);
        objc_sync_enter(shared);
        total++;
        CHECK_EQ(objc_sync_exit(shared), 0);
        objc_autoreleasePoolPop(pool);
    }
}

static Cue is_running;

static void be_second(void) {
    // This reference is taken while the first thread is still inside the runtime.
    objc_retain(shared);
    give(&is_running);
    use_shared_state();
}

static void start_second(void) {
    if (has_started) return;
    has_started = true;
    second = start_thread(be_second);
    await(&is_running);
}

static void start_from_dealloc(id self UNUSED) { start_second(); }
static id start_from_retain(METHOD) { return start_second(), _objc_rootRetain(self); }

static id new_starter(const char *selector) {
    Class cls = overriding("Starter", selector, AS_IMP(start_from_retain));
    return objc_autorelease(new_instance(cls));
}

static void in_dealloc(void) {
    id object = new_probe_that(start_from_dealloc, 0);
    PROBE(object)->held = objc_retain(shared);
    objc_release(object);
}

static void in_a_pool_pop(void) {
    void *pool = objc_autoreleasePoolPush();
    for (long i = scaled(100000); i > 0; i--) objc_retainAutorelease(shared);
    objc_autorelease(new_probe_that(start_from_dealloc, 0));
    objc_autoreleasePoolPop(pool);
}

static void in_a_copy_method(void) {
    objc_setProperty_atomic_copy(shared, NULL, new_starter("copyWithZone:"), OFFSET);
}

static void in_an_association_copy(void) {
    objc_setAssociatedObject(shared, &key, new_starter("copy"), OBJC_ASSOCIATION_COPY);
}

static void in_the_retain_of_a_getter(void) {
    PROBE(shared)->held = _objc_rootRetain(new_starter("retain"));
    CHECK(is_alive(objc_getProperty(shared, NULL, OFFSET, YES)));
}

static void in_the_retain_of_a_store(void) {
    id variable = objc_retain(shared);
    objc_storeStrong(&variable, new_starter("retain"));
    objc_storeStrong(&variable, nil);
}

static void under_synchronized(void) {
    objc_sync_enter(shared);
    objc_sync_enter(shared);
    start_second();
    CHECK_EQ(objc_sync_exit(shared), 0);
    usleep(20000);
    CHECK_EQ(total, 0);
    CHECK_EQ(objc_sync_exit(shared), 0);
}

// This question may come with a table locked, so it must not wait for the thread.
static BOOL start_from_weak_question(METHOD) {
    if (!has_started) {
        has_started = true;
        second = start_thread(be_second);
        usleep(20000);
    }
    return _objc_rootTryRetain(self);
}

static void in_a_weak_question(void) {
    object_setClass(shared,
                    overriding("Asked", "retainWeakReference", AS_IMP(start_from_weak_question)));
    CHECK_PTR_EQ(weak_target(&weak), shared);
}

static void (*place)(void);

static void hand_over(void) {
    alarm(30);
    objc_initWeak(&weak, shared = new_probe());
    void *pool = objc_autoreleasePoolPush();
    place();
    objc_autoreleasePoolPop(pool);
    use_shared_state();
    join(second);
    CHECK_EQ(total, 2 * scaled(5000));
    CHECK_EQ(count_of(shared), 2);
    release_times(shared, 2);
    CHECK_ALIVE(0);
}

int main(void) {
    void (*const places[])(void) = {in_dealloc,
                                    in_a_pool_pop,
                                    in_a_copy_method,
                                    in_an_association_copy,
                                    in_the_retain_of_a_getter,
                                    in_the_retain_of_a_store,
                                    under_synchronized,
                                    in_a_weak_question};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        place = places[i];
        Outcome outcome = run_in_child(hand_over);
        CHECK_MSG(outcome.status == 0, "place %zu: signal %d\n%s", i, outcome.signal, outcome.err);
    }
}
