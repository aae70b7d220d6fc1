// One pass over every part of the memory manager, for tests of where and when it can be used.
#pragma once
#include "probe.h"

static inline void exercise_the_runtime(void) {
    static char key;
    id weak[2];
    void *pool = objc_autoreleasePoolPush();
    id object = objc_autorelease(new_probe()), value = objc_autoreleaseReturnValue(new_probe());
    retain_times(object, 300);
    CHECK_EQ(count_of(object), 301);
    release_times(object, 300);
    objc_initWeak(&weak[0], object);
    objc_initWeak(&weak[1], value);
    CHECK_PTR_EQ(objc_loadWeak(&weak[0]), object);
    objc_setAssociatedObject(object, &key, value, OBJC_ASSOCIATION_RETAIN);
    objc_setProperty_atomic(object, NULL, value, offsetof(Probe, held));
    CHECK_PTR_EQ(objc_getProperty(object, NULL, offsetof(Probe, held), YES), value);
    CHECK(objc_sync_enter(object) == 0 && objc_sync_exit(object) == 0);
    CHECK_PTR_EQ(SEND(id, object, "self"), object);
    objc_autoreleasePoolPop(pool);
    CHECK(!weak[0] && !weak[1]);
}
