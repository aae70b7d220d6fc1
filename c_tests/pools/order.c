// A pop releases strictly newest first, takes inner pools with it and leaves outer ones alone.
#include "heap.h"
#include "pool_page.h"
#include "racing.h"

enum { POOLS = 1200 };

static void check_newest(id self) { CHECK_EQ(PROBE(self)->number, objects_alive()); }

static void autorelease_in_order(long count) {
    while (count--) objc_autorelease(new_probe_that(check_newest, objects_alive()));
}

static void repeats_are_not_merged(void) {
    void *pool = objc_autoreleasePoolPush();
    id a = objc_autorelease(new_named('a')), b = objc_autorelease(new_named('b'));
    objc_autorelease(new_named('c'));
    objc_retainAutorelease(a);
    objc_retain_autorelease(a);
    CHECK_EQ(count_of(a), 3);
    CHECK_EQ(count_of(b), 1);

    // libobjc2's counts take in every pool of the thread, but no boundary.
    objc_autoreleasePoolPush();
    CHECK_EQ(objc_arc_autorelease_count_np(), 5);
    CHECK_EQ(objc_arc_autorelease_count_for_object_np(a), 3);
    objc_autoreleasePoolPop(pool);
    CHECK_TRAIL("cba");
    CHECK_EQ(objc_arc_autorelease_count_np(), 0);
}

// Over these depths, boundaries fall on the first and the last slots of pages.
static void skip_inner_pops(int objects_each) {
    static struct {
        void *token;
        long alive;
    } pools[POOLS];
    for (int i = 0; i < POOLS; i++) {
        pools[i].alive = objects_alive();
        pools[i].token = objc_autoreleasePoolPush();
        autorelease_in_order(i == POOLS / 2 ? 2 * PAGE_SLOTS : objects_each);
    }
    for (int i = POOLS - 1; i > 0; i = i * 15 / 16 - 1) {
        objc_autoreleasePoolPop(pools[i].token);
        CHECK_ALIVE(pools[i].alive);
        autorelease_in_order(3);
    }
    objc_autoreleasePoolPop(pools[0].token);
    CHECK_ALIVE(0);
}

static void drain_a_million(void) {
    use_a_pool();
    long before = heap_in_use();
    void *pool = objc_autoreleasePoolPush();
    autorelease_in_order(scaled(1000000));
    objc_autoreleasePoolPop(pool);
    CHECK_ALIVE(0);
    CHECK_HEAP_GROWTH(before, 512);
}

int main(void) {
    repeats_are_not_merged();
    for (int objects_each = 0; objects_each < 4; objects_each++) skip_inner_pops(objects_each);
    join(start_thread_with_stack(drain_a_million, 256 << 10));
}
