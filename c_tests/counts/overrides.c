// A class that is registered with counting methods of its own receives the messages.
#include "probe.h"

static void count_with_each_call(id object) {
    void *pool = objc_autoreleasePoolPush();
    objc_release(objc_retain(object));
    objc_retainAutorelease(object);
    objc_autoreleasePoolPop(pool);
    objc_release(object);
    CHECK_ALIVE(0);
}

static Class marking_root(const char *name, bool is_compliant) {
    Class cls = begin_root_class(name);
    ADD_METHOD(cls, "retain", marked_retain);
    ADD_METHOD(cls, "release", marked_release);
    ADD_METHOD(cls, "autorelease", marked_autorelease);
    if (is_compliant) ADD_METHOD(cls, "_ARCCompliantRetainRelease", return_self);
    objc_registerClassPair(cls);
    return cls;
}

// The root's own methods mark the trail, which shows whether any of the group is sent.
static void one_selector_brings_the_whole_group(Class compliant) {
    const char *selectors[] = {"retainCount",         "_tryRetain",          "_isDeallocating",
                               "allowsWeakReference", "retainWeakReference", "unrelated"};
    for (size_t i = 0; i < sizeof selectors / sizeof *selectors; i++) {
        Class cls = objc_allocateClassPair(compliant, selectors[i], 0);
        ADD_METHOD(cls, selectors[i], return_self);
        objc_registerClassPair(cls);
        count_with_each_call(new_instance(cls));
        CHECK_TRAIL(strcmp(selectors[i], "unrelated") ? "+-+a--" : "");
    }
}

static void root_calls_ignore_overrides(void) {
    void *pool = objc_autoreleasePoolPush();
    id object = new_instance(marking_class());
    _objc_rootRelease(_objc_rootRetain(object));
    objc_release_fast_np(objc_retain_fast_np(object));
    _objc_rootAutorelease(object);
    CHECK_TRAIL("");
    objc_autoreleasePoolPop(pool);
    CHECK_TRAIL("-");
}

static id retain_and_return_nil(METHOD) { return _objc_rootRetain(self), nil; }
static uintptr_t claim_number(METHOD) { return PROBE(self)->number; }
static id marked_class_retain(METHOD) { return mark('C'), self; }
static void marked_class_release(METHOD) { mark('c'); }

static void retain_returns_its_argument(void) {
    id object = new_instance(overriding("Contrary", "retain", AS_IMP(retain_and_return_nil)));
    CHECK_PTR_EQ(objc_retain(object), object);
    release_times(object, 2);
}

static void uniqueness_asks_retain_count(void) {
    id object = new_instance(overriding("Boastful", "retainCount", AS_IMP(claim_number)));
    PROBE(object)->number = 2;
    CHECK(!objc_isUniquelyReferenced(object));
    PROBE(object)->number = 1;
    CHECK(objc_isUniquelyReferenced(object));
    objc_release(object);
}

static void class_and_metaclass_are_separate(Class compliant) {
    Class cls = objc_allocateClassPair(compliant, "CountedClass", 0);
    ADD_METHOD(metaclass(cls), "retain", marked_class_retain);
    ADD_METHOD(metaclass(cls), "release", marked_class_release);
    objc_registerClassPair(cls);
    objc_release(objc_retain((id)cls));
    CHECK_TRAIL("Cc");
    count_with_each_call(new_instance(cls));
    objc_release(objc_retain((id)marking_class()));
    CHECK_TRAIL("");
}

int main(void) {
    count_with_each_call(new_instance(marking_class()));
    CHECK_TRAIL("+-+a--");
    count_with_each_call(new_instance(subclass(marking_class(), "Heir")));
    CHECK_TRAIL("+-+a--");
    count_with_each_call(new_instance(marking_root("OwnCounting", false)));
    CHECK_TRAIL("+-+a--");

    Class compliant = marking_root("Compliant", true), bare = begin_root_class("Bare");
    objc_registerClassPair(bare);
    count_with_each_call(new_instance(compliant));
    count_with_each_call(new_instance(bare));
    CHECK_TRAIL("");

    one_selector_brings_the_whole_group(compliant);
    root_calls_ignore_overrides();
    retain_returns_its_argument();
    uniqueness_asks_retain_count();
    class_and_metaclass_are_separate(compliant);
    CHECK_ALIVE(0);
}
