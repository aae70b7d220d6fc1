// A class that does its own counting is asked before each weak store and load.
#include "isa_fields.h"

static bool is_willing = true;
static id weak, elsewhere;

static BOOL allows(METHOD) { return mark('?'), is_willing; }
static BOOL retains(METHOD) { return mark('!'), is_willing && _objc_rootTryRetain(self); }

// This one is told outside the lock, so it may use the weak table.
static void told(METHOD) {
    CHECK_PTR_EQ(weak, self);
    objc_storeWeak(&elsewhere, (id)probe_class());
    mark('w');
}

static void questions(void) {
    Class cls = overriding("Choosy", "allowsWeakReference", AS_IMP(allows));
    ADD_METHOD(cls, "retainWeakReference", retains);
    ADD_METHOD(cls, "_setWeaklyReferenced", told);
    id object = new_instance(cls), moved;
    objc_initWeak(&weak, object);
    CHECK_TRAIL("?w");
    objc_storeWeak(&weak, object);
    CHECK_TRAIL("?w");
    CHECK_PTR_EQ(objc_loadWeakRetained(&weak), object);
    CHECK_TRAIL("!");
    CHECK_EQ(count_of(object), 2);

    is_willing = false;
    CHECK(!objc_loadWeakRetained(&weak));
    CHECK_PTR_EQ(weak, object);
    CHECK_TRAIL("!");
    objc_moveWeak(&moved, &weak);
    CHECK_TRAIL("");
    CHECK(!objc_storeWeak(&weak, object) && !weak);
    CHECK_TRAIL("?");
    release_times(object, 2);
    CHECK(!moved);
}

static BOOL retain_plainly(METHOD) { return objc_retain(self) != nil; }

static BOOL allow_after_counting(METHOD) {
    retain_times(self, 300);
    release_times(self, 300);
    return count_of(self) > 0 && !_objc_rootIsDeallocating(self);
}

// The questions come with the side table locked, which is also where a large count lives.
static void answers_may_count(void) {
    Class cls = overriding("Counting", "retainWeakReference", AS_IMP(retain_plainly));
    ADD_METHOD(cls, "allowsWeakReference", allow_after_counting);
    id objects[] = {new_probe(), new_raw_probe()};
    for (int i = 0; i < 2; i++) {
        object_setClass(objects[i], cls);
        CHECK_PTR_EQ(objc_initWeak(&weak, objects[i]), objects[i]);
        for (int load = 0; load < 600; load++)
            CHECK_PTR_EQ(objc_loadWeakRetained(&weak), objects[i]);
        release_times(objects[i], 601);
        CHECK(!weak);
    }
}

static BOOL refuse(METHOD) { return NO; }

static void try_retain_stands_in(void) {
    Class cls = begin_root_class("Private");
    ADD_METHOD(cls, "retain", return_self);
    ADD_METHOD(cls, "_tryRetain", refuse);
    objc_registerClassPair(cls);
    id object = new_instance(cls);
    objc_initWeak(&weak, object);
    CHECK(!objc_loadWeakRetained(&weak));
    SEND(void, object, "dealloc");
}

static void use_weak_in_initialize(METHOD) {
    id object = new_instance((Class)self), own;
    CHECK_PTR_EQ(objc_initWeak(&own, object), object);
    CHECK_PTR_EQ(weak_target(&own), object);
    objc_release(object);
    CHECK(!own);
    mark('i');
}

static void initialize_runs_outside_the_lock(void) {
    Class cls = overriding("Fresh", "retainWeakReference", AS_IMP(probe_retain_weak));
    ADD_METHOD(metaclass(cls), "initialize", use_weak_in_initialize);
    id object = new_instance(cls);
    objc_initWeak(&weak, object);
    CHECK_PTR_EQ(weak_target(&weak), object);
    CHECK_TRAIL("i");
    objc_release(object);
}

int main(void) {
    questions();
    answers_may_count();
    try_retain_stands_in();
    initialize_runs_outside_the_lock();
    CHECK_ALIVE(0);
}
