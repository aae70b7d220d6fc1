// The runtime works in key destructors, before and after its own, and survives cancellation.
// skip: checked (it autoreleases with no pool on purpose)
#include "exercise.h"
#include "heap.h"
#include "pool_page.h"
#include "racing.h"

static pthread_key_t early_key, late_key;

// Sets its key again until `rounds` are done, so that it also runs after the runtime's clean-up.
static void destroy(pthread_key_t key, void *rounds) {
    exercise_the_runtime();
    autorelease_probes(2);
    objc_autoreleaseReturnValue(new_probe());
    pthread_setspecific(key, (char *)rounds - 1);
}

static void destroy_early(void *rounds) { destroy(early_key, rounds); }
static void destroy_late(void *rounds) { destroy(late_key, rounds); }

static void first_use_in_a_destructor(void) { pthread_setspecific(late_key, (void *)1); }

static void use_throughout(void) {
    autorelease_probes(1);
    pthread_setspecific(early_key, (void *)2);
    pthread_setspecific(late_key, (void *)2);
}

static void key_destructors(void) {
    long before = 0;
    for (int round = 0; round < 50; round++) {
        if (round == 10) before = heap_in_use();
        on_another_thread(first_use_in_a_destructor);
        on_another_thread(use_throughout);
        CHECK_ALIVE(0);
    }
    CHECK_HEAP_GROWTH(before, 32);
}

static Cue is_waiting;
static id victim, weak;

static void wait_for_cancellation(void) {
    give(&is_waiting);
    for (;;) pause();
}

static void cancelled_with_open_pools(void) {
    objc_autoreleasePoolPush();
    autorelease_probes(PAGE_SLOTS + 1);
    objc_autoreleaseReturnValue(new_probe());
    wait_for_cancellation();
}

static void wait_in_dealloc(id self) {
    victim = self;
    wait_for_cancellation();
}

static void cancelled_in_a_pop(void) {
    void *pool = objc_autoreleasePoolPush();
    autorelease_probes(3);
    objc_autorelease(new_probe_that(wait_in_dealloc, 0));
    objc_autoreleasePoolPop(pool);
}

static BOOL wait_in_weak_question(METHOD) { return wait_for_cancellation(), NO; }

static void cancelled_with_a_table_locked(void) { objc_loadWeakRetained(&weak); }

// No call of the runtime is itself a point of cancellation.
static void cancelled_beforehand(void) {
    pthread_cancel(pthread_self());
    exercise_the_runtime();
    mark('c');
    wait_for_cancellation();
}

static void cancel(void (*body)(void)) {
    pthread_t thread = start_thread(body);
    void *result;
    await(&is_waiting);
    pthread_cancel(thread);
    CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    exercise_the_runtime();
}

static void cancellation(void) {
    cancel(cancelled_with_open_pools);
    cancel(cancelled_beforehand);
    CHECK_TRAIL("c");
    cancel(cancelled_in_a_pop);
    object_dispose(victim);
    CHECK_ALIVE(0);

    id object =
        new_instance(overriding("Slow", "retainWeakReference", AS_IMP(wait_in_weak_question)));
    objc_initWeak(&weak, object);
    cancel(cancelled_with_a_table_locked);
    objc_release(object);
    CHECK(!weak);
    CHECK_ALIVE(0);
}

int main(void) {
    pthread_key_create(&early_key, destroy_early);
    on_another_thread(use_a_pool);
    pthread_key_create(&late_key, destroy_late);
    key_destructors();
    cancellation();
}
