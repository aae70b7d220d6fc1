// Each thread has pools of its own. Its end drains them and frees them; the process's end does not.
// skip: checked (it autoreleases with no pool on purpose)
#include "heap.h"
#include "pool_page.h"
#include "racing.h"

static id survivor, weak;

static void autorelease_more(id self) {
    if (PROBE(self)->number)
        objc_autorelease(new_probe_that(autorelease_more, PROBE(self)->number - 1));
    autorelease_probes(PAGE_SLOTS);
}

static void with_no_pool(void) {
    objc_autorelease(new_named('a'));
    objc_autorelease(new_named('b'));
    // A pool pushed afterwards does not take them over.
    objc_autoreleasePoolPop(objc_autoreleasePoolPush());
    CHECK_TRAIL("");
}

static void with_open_pools(void) {
    objc_autoreleasePoolPush();
    objc_autorelease(new_probe_that(autorelease_more, 5));
    objc_autoreleasePoolPush();
    autorelease_probes(2 * PAGE_SLOTS);
}

static void with_only_a_placeholder(void) { objc_autoreleasePoolPush(); }
static void with_a_parked_result(void) { objc_autoreleaseReturnValue(new_probe()); }

static void by_pthread_exit(void) {
    with_open_pools();
    pthread_exit(NULL);
}

// What one short-lived thread made, the next one loads and frees.
static void take_over(void) {
    CHECK_PTR_EQ(objc_loadWeak(&weak), survivor);
    CHECK(is_alive(survivor) && count_of(survivor) == 2);
    objc_release(survivor);
    survivor = objc_retain(objc_autorelease(new_probe()));
    objc_storeWeak(&weak, survivor);
    objc_sync_enter(survivor);
    objc_sync_exit(survivor);
}

static void complain(id self UNUSED) { FAIL("the end of the process drained a pool"); }

int main(void) {
    objc_autoreleasePoolPush();
    objc_autorelease(new_probe_that(complain, 0));

    on_another_thread(with_no_pool);
    CHECK_TRAIL("ba");
    void (*const bodies[])(void) = {with_open_pools, with_only_a_placeholder, with_a_parked_result,
                                    by_pthread_exit};
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        on_another_thread(bodies[i]);
        CHECK_ALIVE(1);
    }

    objc_initWeak(&weak, survivor = new_probe());
    long before = heap_in_use();
    for (long i = scaled(500); i > 0; i--) {
        on_another_thread(take_over);
        CHECK_ALIVE(2);
    }
    CHECK_HEAP_GROWTH(before, 24);
}
