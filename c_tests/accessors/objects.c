// The getters and setters that synthesised properties call.
#include "probe.h"

enum { OFFSET = offsetof(Probe, held) };

static id owner;

static id copy_with_zone(METHOD, void *zone) { return CHECK(!zone), mark('C'), new_named('c'); }
static id mutable_copy(METHOD, void *zone) { return CHECK(!zone), mark('M'), new_named('m'); }

#define GENERAL_SETTER(name, atomic, copy)                          \
    static void name(id self, SEL command, id value, ptrdiff_t at) { \
        objc_setProperty(self, command, at, value, atomic, copy);   \
    }
GENERAL_SETTER(set_plain, NO, 0)
GENERAL_SETTER(set_atomic, YES, 0)
GENERAL_SETTER(set_copy, NO, 1)
GENERAL_SETTER(set_atomic_copy, YES, -1)
GENERAL_SETTER(set_mutable_copy, YES, 2)

typedef void Setter(id, SEL, id, ptrdiff_t);

static void retains(Setter *set) {
    id first = new_instance(marking_class()), second = new_instance(marking_class());
    set(owner, NULL, first, OFFSET);
    set(owner, NULL, first, OFFSET);
    CHECK_TRAIL("+");
    CHECK_PTR_EQ(PROBE(owner)->held, first);
    set(owner, NULL, second, OFFSET);
    CHECK_TRAIL("+-");
    set(owner, NULL, tagged_value(1), OFFSET);
    set(owner, NULL, nil, OFFSET);
    CHECK_TRAIL("-");
    _objc_rootRelease(first);
    _objc_rootRelease(second);
}

static void copies(Setter *set, const char *expected) {
    // Even the value that the property already holds is copied.
    id value = PROBE(owner)->held = new_instance((Class)objc_getClass("Copyable"));
    set(owner, NULL, objc_retain(value), OFFSET);
    CHECK(PROBE(owner)->held != value && count_of(value) == 1);
    set(owner, NULL, nil, OFFSET);
    CHECK_TRAIL(expected);
    objc_release(value);
}

static void getters(void) {
    id value = PROBE(owner)->held = new_named('v');
    void *pool = objc_autoreleasePoolPush();
    CHECK_PTR_EQ(objc_getProperty(owner, NULL, OFFSET, NO), value);
    CHECK_EQ(count_of(value), 1);
    CHECK_PTR_EQ(objc_getProperty(owner, NULL, OFFSET, YES), value);
    set_atomic(owner, NULL, nil, OFFSET);
    CHECK(is_alive(value) && !objc_getProperty(owner, NULL, OFFSET, YES));
    objc_autoreleasePoolPop(pool);
    CHECK_TRAIL("v");
}

static void offset_zero_is_the_class(void) {
    CHECK_PTR_EQ(objc_getProperty(owner, NULL, 0, YES), probe_class());
    set_plain(owner, NULL, (id)marking_class(), 0);
    CHECK_PTR_EQ(object_getClass(owner), marking_class());
    objc_setProperty_atomic(owner, NULL, (id)probe_class(), 0);
    CHECK_PTR_EQ(object_getClass(owner), probe_class());
    CHECK_EQ(count_of(owner), 1);
}

static void use_the_property(id self UNUSED) {
    CHECK(!objc_getProperty(owner, NULL, OFFSET, YES));
    set_atomic(owner, NULL, nil, OFFSET);
    mark('u');
}

static id retain_after_a_get(METHOD) {
    CHECK(!objc_getProperty(owner, NULL, offsetof(Probe, number), YES));
    return marked_retain(self, command);
}

static id copy_after_a_set(METHOD) {
    set_atomic(owner, NULL, nil, OFFSET);
    return new_probe_that(use_the_property, 0);
}

static void methods_run_outside_the_lock(void) {
    Class cls = overriding("Meddler", "copyWithZone:", AS_IMP(copy_after_a_set));
    ADD_METHOD(cls, "retain", retain_after_a_get);
    id meddler = new_instance(cls);
    objc_setProperty_atomic_copy(owner, NULL, meddler, OFFSET);
    objc_setProperty_atomic_copy(owner, NULL, nil, OFFSET);
    CHECK_TRAIL("u");

    void *pool = objc_autoreleasePoolPush();
    set_atomic(owner, NULL, meddler, OFFSET);
    CHECK_PTR_EQ(objc_getProperty(owner, NULL, OFFSET, YES), meddler);
    CHECK_TRAIL("++");
    objc_autoreleasePoolPop(pool);
    objc_release(meddler);
}

int main(void) {
    ADD_METHOD(overriding("Copyable", "copyWithZone:", AS_IMP(copy_with_zone)),
               "mutableCopyWithZone:", mutable_copy);
    owner = new_probe();
    retains(objc_setProperty_nonatomic);
    retains(objc_setProperty_atomic);
    retains(set_plain);
    retains(set_atomic);
    copies(objc_setProperty_nonatomic_copy, "Cc");
    copies(objc_setProperty_atomic_copy, "Cc");
    copies(set_copy, "Cc");
    copies(set_atomic_copy, "Cc");
    copies(set_mutable_copy, "Mm");
    getters();
    offset_zero_is_the_class();
    methods_run_outside_the_lock();
    objc_release(owner);
    CHECK_ALIVE(0);
}
