// Checks that must hold however the library is linked.
#pragma once

#include "foundation.h"
#include "test.h"

static inline void check_copy_starts_afresh(id (*copy_of)(id)) {
    static const char key;
    id original = [objc_getClass("MockObject") new], value = [objc_getClass("MockObject") new], weak;
    // Enough to spill into the side table.
    for (int i = 0; i < 300; i++) [original retain];
    objc_initWeak(&weak, original);
    objc_setAssociatedObject(original, &key, value, OBJC_ASSOCIATION_RETAIN);

    id copy = copy_of(original), fresh = [objc_getClass("MockObject") new];
    CHECK_EQ(object_getRetainCount_np(copy), 1);
    CHECK_PTR_EQ(*(void **)copy, *(void **)fresh);
    CHECK_PTR_EQ(objc_getAssociatedObject(copy, &key), nil);
    [copy release];
    CHECK_EQ(object_getRetainCount_np(original), 301);

    for (int i = 0; i < 301; i++) [original release];
    CHECK_PTR_EQ(objc_loadWeakRetained(&weak), nil);
    objc_destroyWeak(&weak);
    [value release];
    [fresh release];
}

static inline id copy_in_library(id object) { return [object copy]; }

static inline void check_weak_slots_can_move(void) {
    enum { COUNT = 40 };
    MockPointerArray *array = [objc_getClass("MockPointerArray") new];
    id objects[COUNT];
    for (int i = 0; i < COUNT; i++) {
        objects[i] = [objc_getClass("MockObject") new];
        if (i % 4 < 2) [array add:objects[i]];
        else [array addByInitialising:objects[i]];
    }
    for (int i = 0; i < COUNT; i += 2) [objects[i] release];
    for (int i = 0; i < COUNT; i++) {
        id found = [array retainedObjectAt:i];
        CHECK_PTR_EQ(found, i % 2 ? objects[i] : nil);
        [found release];
    }
    [array release];
    for (int i = 1; i < COUNT; i += 2) [objects[i] release];
}

static inline void pop_one_token_twice(void) {
    void *outer = objc_autoreleasePoolPush();
    id kept = [[objc_getClass("MockObject") new] autorelease];
    void *token = objc_autoreleasePoolPush();
    for (int round = 0; round < 3; round++) {
        [[kept retain] autorelease];
        objc_autoreleasePoolPop(token);
        CHECK_EQ(object_getRetainCount_np(kept), 1);
    }
    objc_autoreleasePoolPop(outer);
}
