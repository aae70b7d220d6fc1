// A result that nobody claims behaves in every way as if it had been autoreleased.
#include "pool_page.h"

static id volatile field;

__attribute__((noinline)) static id plain_getter(void) { return field; }

// What ARC makes of reading a property into a local variable.
__attribute__((noinline)) static void read_field(void) {
    objc_release(objc_retainAutoreleasedReturnValue(plain_getter()));
}

static void a_later_claim_takes_nothing(id (*give)(id), bool same_object, bool in_inner_pool) {
    id other = new_probe();
    void *pool = objc_autoreleasePoolPush();
    id result = give(new_probe());
    field = same_object ? result : other;
    void *inner = in_inner_pool ? objc_autoreleasePoolPush() : NULL;
    read_field();
    if (inner) objc_autoreleasePoolPop(inner);
    CHECK_ALIVE(2);
    objc_autoreleasePoolPop(pool);
    CHECK_ALIVE(1);
    objc_release(other);
}

static void keeps_its_place_in_the_order(void) {
    void *pool = objc_autoreleasePoolPush();
    objc_autoreleaseReturnValue(new_named('a'));
    objc_autorelease(new_named('b'));
    objc_autoreleaseReturnValue(new_named('c'));
    objc_autoreleaseReturnValue(new_named('d'));
    objc_autoreleaseReturnValue(nil);
    objc_autoreleaseReturnValue(tagged_value(1));
    objc_autoreleasePoolPop(objc_autoreleasePoolPush());
    objc_autoreleaseReturnValue(new_named('e'));
    CHECK_EQ(objc_arc_autorelease_count_np(), 5);
    CHECK_TRAIL("");
    objc_autoreleasePoolPop(pool);
    CHECK_TRAIL("edcba");
}

static void return_another(id self) {
    if (PROBE(self)->number) {
        objc_autoreleaseReturnValue(new_probe_that(return_another, PROBE(self)->number - 1));
    }
}

static void goes_with_the_pop_under_way(void) {
    void *pool = objc_autoreleasePoolPush();
    objc_autoreleaseReturnValue(new_probe_that(return_another, 4));
    objc_autoreleasePoolPop(pool);
    CHECK_ALIVE(0);
}

static id autorelease_by_returning(METHOD) { return mark('a'), objc_autoreleaseReturnValue(self); }

static void is_sent_autorelease_once(Class cls) {
    void *pool = objc_autoreleasePoolPush();
    objc_autoreleaseReturnValue(new_instance(cls));
    objc_autoreleasePoolPop(objc_autoreleasePoolPush());
    CHECK_ALIVE(1);
    objc_autoreleasePoolPop(pool);
    CHECK_ALIVE(0);
    CHECK_EQ(occurrences(trail, "a"), 1);
    trail[0] = '\0';
}

int main(void) {
    // The first time, the pool is only a placeholder.
    goes_with_the_pop_under_way();
    goes_with_the_pop_under_way();
    id (*const gives[])(id) = {objc_autoreleaseReturnValue, objc_autorelease,
                               _objc_rootAutorelease};
    for (int i = 0; i < 12; i++) a_later_claim_takes_nothing(gives[i / 4], i & 1, i & 2);
    keeps_its_place_in_the_order();
    is_sent_autorelease_once(marking_class());
    is_sent_autorelease_once(
        overriding("Returning", "autorelease", AS_IMP(autorelease_by_returning)));
}
