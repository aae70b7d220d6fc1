// A dealloc that runs during a pop may autorelease more and use pools of its own, wherever in a
// page the pop happens to be.
#include "pool_page.h"

static void breed(id self) {
    long alive = objects_alive();
    void *own = objc_autoreleasePoolPush();
    autorelease_probes(2);
    objc_autoreleasePoolPop(own);
    CHECK_ALIVE(alive);

    long generations = PROBE(self)->number;
    if (generations == 0) return;
    autorelease_probes(generations == 1 ? PAGE_SLOTS + 10 : 1);
    objc_autorelease(new_probe_that(breed, generations - 1));
    // A pool left open goes with the pop under way.
    objc_autoreleasePoolPush();
    autorelease_probes(1);
}

static void at_every_offset(void) {
    void *outer = objc_autoreleasePoolPush();
    for (long below = 0; below < PAGE_SLOTS + 20; below++) {
        void *inner = objc_autoreleasePoolPush();
        objc_autorelease(new_probe_that(breed, 2));
        objc_autoreleasePoolPop(inner);
        CHECK_ALIVE(below);
        autorelease_probes(1);
    }
    objc_autoreleasePoolPop(outer);
}

// GNUstep's -autorelease comes back to objc_autorelease.
static id autorelease_by_the_runtime(METHOD) { return mark('a'), objc_autorelease(self); }

static void autorelease_method_may_call_back(void) {
    Class cls = overriding("Roundabout", "autorelease", AS_IMP(autorelease_by_the_runtime));
    void *pool = objc_autoreleasePoolPush();
    id object = objc_autorelease(new_instance(cls));
    CHECK_TRAIL("a");
    objc_autorelease(objc_retain(object));
    CHECK_TRAIL("a");
    CHECK_EQ(objc_arc_autorelease_count_for_object_np(object), 2);
    objc_autoreleasePoolPop(pool);
}

static id autorelease_held_too(METHOD) {
    objc_retainAutorelease(PROBE(self)->held);
    return autorelease_by_the_runtime(self, command);
}

// The guard against that recursion must not keep other objects from their own methods.
static void autorelease_methods_may_nest(void) {
    Class cls = overriding("Nesting", "autorelease", AS_IMP(autorelease_held_too));
    void *pool = objc_autoreleasePoolPush();
    id outer = new_instance(cls);
    PROBE(outer)->held = new_instance(cls);
    objc_autorelease(outer);
    CHECK_TRAIL("aa");
    objc_autoreleasePoolPop(pool);
}

int main(void) {
    at_every_offset();
    autorelease_method_may_call_back();
    autorelease_methods_may_nest();
    CHECK_ALIVE(0);
}
