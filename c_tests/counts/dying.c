// From its last release on, nothing revives an object or makes it die again.
#include "isa_fields.h"
#include "racing.h"

static id old_weak, bystander;

static void try_to_count(id self) {
    CHECK(_objc_rootIsDeallocating(self));
    long before = count_of(self);
    CHECK(!_objc_rootTryRetain(self));
    CHECK_EQ(count_of(self), before);
    CHECK_EQ(object_getRetainCount_np(self), 0);
    for (int i = 0; i < 300; i++) CHECK_PTR_EQ(objc_retain(self), self);
    CHECK(_objc_rootIsDeallocating(self));
    if (is_packed(self)) CHECK_EQ(count_of(self), 0);
    release_times(self, 310);
    CHECK(!_objc_rootReleaseWasZero(self));
    CHECK(!objc_release_fast_no_destroy_np(self));
    // If this took a slot, the pop would release freed memory.
    if (is_packed(self)) CHECK_PTR_EQ(objc_autorelease(self), self);
}

static void try_to_refer_weakly(id self) {
    id fresh = self, copy = self;
    if (old_weak) {
        CHECK(!objc_loadWeakRetained(&old_weak) && !objc_loadWeak(&old_weak));
        CHECK_PTR_EQ(old_weak, self);
        objc_copyWeak(&copy, &old_weak);
        CHECK(!copy);
        // A move asks the object nothing, and its death then clears the new variable.
        objc_moveWeak(&copy, &old_weak);
        objc_moveWeak(&old_weak, &copy);
    }
    CHECK(!objc_initWeak(&fresh, self) && !fresh);
    CHECK(!objc_initWeakOrNil(&fresh, self) && !fresh);
    objc_storeWeak(&fresh, bystander);
    CHECK(!objc_storeWeak(&fresh, self) && !fresh);
    objc_storeWeak(&fresh, bystander);
    CHECK(!objc_storeWeakOrNil(&fresh, self) && !fresh);
    objc_destroyWeak(&fresh);
}

static void struggle(id self) {
    try_to_count(self);
    try_to_refer_weakly(self);
    objc_retain(self);
    try_to_refer_weakly(self);
    mark('d');
}

static void each_kind_of_death(void) {
    for (int kind = 0; kind < 4; kind++) {
        void *pool = objc_autoreleasePoolPush();
        id object = kind & 1 ? new_raw_probe() : new_probe();
        PROBE(object)->last_words = struggle;
        if (kind & 2) objc_initWeak(&old_weak, object);
        objc_release(object);
        CHECK_TRAIL("d");
        CHECK(!old_weak);
        CHECK_EQ(objc_arc_autorelease_count_np(), 0);

        // The next object at that address inherits nothing.
        id heir = kind & 1 ? new_raw_probe() : new_probe();
        CHECK(count_of(heir) == 1 && !_objc_rootIsDeallocating(heir));
        objc_autoreleasePoolPop(pool);
        CHECK_ALIVE(2);
        objc_release(heir);
    }
}

int main(void) {
    bystander = new_probe();
    each_kind_of_death();
    on_another_thread(each_kind_of_death);
    objc_release(bystander);
    CHECK_ALIVE(0);
}
