// What each weak call does to its variables.
#include "probe.h"

#define GARBAGE ((id)0xdead0)

static void init_and_load(id (*init)(id *, id)) {
    id object = new_probe(), weak = GARBAGE;
    CHECK(!init(&weak, nil) && !weak);
    weak = GARBAGE;
    CHECK_PTR_EQ(init(&weak, object), object);
    CHECK_PTR_EQ(weak, object);
    CHECK_EQ(count_of(object), 1);
    CHECK_PTR_EQ(objc_loadWeakRetained(&weak), object);
    CHECK_EQ(count_of(object), 2);

    void *pool = objc_autoreleasePoolPush();
    CHECK_PTR_EQ(objc_loadWeak(&weak), object);
    release_times(object, 2);
    CHECK_ALIVE(1);
    objc_autoreleasePoolPop(pool);
    CHECK(!weak && !objc_loadWeak(&weak) && !objc_loadWeakRetained(&weak));
    objc_destroyWeak(&weak);
}

static void store(id (*store_weak)(id *, id)) {
    id first = new_probe(), second = new_probe(), third = new_probe(), weak = nil;
    CHECK_PTR_EQ(store_weak(&weak, first), first);
    CHECK_PTR_EQ(store_weak(&weak, first), first);
    CHECK_PTR_EQ(store_weak(&weak, second), second);
    objc_release(first);
    CHECK_PTR_EQ(weak, second);
    store_weak(&weak, tagged_value(1));
    objc_release(second);
    CHECK_PTR_EQ(weak, tagged_value(1));
    store_weak(&weak, third);
    CHECK(!store_weak(&weak, nil) && !weak);
    // The variable is no longer the runtime's to write.
    weak = third;
    objc_release(third);
    CHECK_PTR_EQ(weak, third);
}

static void destroy_leaves_the_bytes(void) {
    id object = new_probe(), weak;
    objc_initWeak(&weak, object);
    objc_destroyWeak(&weak);
    objc_release(object);
    CHECK_PTR_EQ(weak, object);
}

static void copy_and_move(void) {
    id object = new_probe(), original, copy = GARBAGE, moved = GARBAGE;
    objc_initWeak(&original, object);
    objc_copyWeak(&copy, &original);
    CHECK(copy == object && original == object);
    objc_moveWeak(&moved, &original);
    CHECK(moved == object && !original);
    CHECK_EQ(count_of(object), 1);
    original = object;
    objc_release(object);
    CHECK(!copy && !moved && original == object);

    original = nil, copy = moved = GARBAGE;
    objc_copyWeak(&copy, &original);
    objc_moveWeak(&moved, &original);
    CHECK(!copy && !moved);
}

static void forget_own_variable(id self) { objc_destroyWeak((id *)&PROBE(self)->number); }

static void variable_inside_its_own_object(void) {
    id object = new_probe_that(forget_own_variable, 0);
    objc_initWeak((id *)&PROBE(object)->number, object);
    objc_release(object);
}

static void clear_early(id self) {
    id *weak = (id *)PROBE(self)->number;
    for (int repeat = 0; repeat < 2; repeat++) {
        objc_delete_weak_refs(self);
        CHECK(!*weak);
    }
    CHECK(_objc_rootIsDeallocating(self));
}

static void root_class_may_clear_early(void) {
    id weak, object = new_probe_that(clear_early, (long)&weak);
    objc_initWeak(&weak, object);
    objc_release(object);
}

int main(void) {
    init_and_load(objc_initWeak);
    init_and_load(objc_initWeakOrNil);
    store(objc_storeWeak);
    store(objc_storeWeakOrNil);
    destroy_leaves_the_bytes();
    copy_and_move();
    variable_inside_its_own_object();
    root_class_may_clear_early();
    CHECK_ALIVE(0);
}
