// What each policy does on a set, a get and a removal.
#include "probe.h"

enum { SYSTEM = 1 << 16 };

static char key, other_key;
static id owner;

static id copy_method(METHOD) { return mark('C'), new_named('c'); }

static void check_policy(uintptr_t policy, bool retains, bool copies, bool is_atomic) {
    id value = new_instance((Class)objc_getClass("Copyable"));
    objc_setAssociatedObject(owner, &key, value, policy);
    CHECK_TRAIL(copies ? "C" : "");
    CHECK_EQ(count_of(value), 1 + retains);

    void *pool = objc_autoreleasePoolPush();
    id stored = objc_getAssociatedObject(owner, &key);
    CHECK(stored && (stored != value) == copies);
    CHECK_EQ(objc_arc_autorelease_count_for_object_np(stored), is_atomic);
    CHECK(!objc_getAssociatedObject(owner, &other_key) && !objc_getAssociatedObject(value, &key));
    objc_autoreleasePoolPop(pool);

    // The old value goes by the policy that it was stored with.
    objc_setAssociatedObject(owner, &key, nil,
                             policy ? OBJC_ASSOCIATION_ASSIGN : OBJC_ASSOCIATION_COPY);
    CHECK_TRAIL(copies ? "c" : "");
    CHECK(!objc_getAssociatedObject(owner, &key));
    CHECK_EQ(count_of(value), 1);
    objc_release(value);
}

static void the_same_value_again(void) {
    id value = new_probe();
    hand_to(owner, NULL, value);
    objc_setAssociatedObject(owner, NULL, value, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
    CHECK(is_alive(value) && count_of(value) == 1);
    objc_setAssociatedObject(owner, NULL, nil, OBJC_ASSOCIATION_ASSIGN);
}

static void assign_takes_any_word(void) {
    objc_setAssociatedObject(owner, &key, (id)0x1000, OBJC_ASSOCIATION_ASSIGN);
    CHECK_PTR_EQ(objc_getAssociatedObject(owner, &key), 0x1000);
    objc_removeAssociatedObjects(owner);
    CHECK(!objc_getAssociatedObject(owner, &key));
}

static void use_the_table(void) {
    hand_to(owner, &other_key, new_probe());
    objc_setAssociatedObject(owner, &other_key, nil, OBJC_ASSOCIATION_ASSIGN);
}

static id meddling_retain(METHOD) { return use_the_table(), marked_retain(self, command); }
static id meddling_copy(METHOD) { return use_the_table(), mark('C'), _objc_rootRetain(self); }
static void meddling_release(METHOD) { use_the_table(), marked_release(self, command); }

static void methods_run_outside_the_lock(void) {
    Class cls = overriding("Meddler", "retain", AS_IMP(meddling_retain));
    ADD_METHOD(cls, "release", meddling_release);
    ADD_METHOD(cls, "copy", meddling_copy);
    id value = new_instance(cls);
    objc_setAssociatedObject(owner, &key, value, OBJC_ASSOCIATION_RETAIN);
    objc_setAssociatedObject(owner, &key, value, OBJC_ASSOCIATION_COPY);
    CHECK_TRAIL("+C-");
    void *pool = objc_autoreleasePoolPush();
    CHECK_PTR_EQ(objc_getAssociatedObject(owner, &key), value);
    objc_autoreleasePoolPop(pool);
    CHECK_TRAIL("+-");
    objc_removeAssociatedObjects(owner);
    CHECK_TRAIL("-");
    _objc_rootRelease(value);
}

static void system_associations_go_last(void) {
    id value = new_named('s');
    objc_setAssociatedObject(owner, &key, value, OBJC_ASSOCIATION_RETAIN_NONATOMIC | SYSTEM);
    objc_release(value);
    hand_to(owner, &other_key, new_named('a'));
    objc_removeAssociatedObjects(owner);
    CHECK_TRAIL("a");
    CHECK_PTR_EQ(objc_getAssociatedObject(owner, &key), value);
    for (int i = 0; i < 6; i++) hand_to(owner, &trail[i], new_named('b'));
    objc_release(owner);
    CHECK_TRAIL("bbbbbbs");
}

int main(void) {
    overriding("Copyable", "copy", AS_IMP(copy_method));
    owner = new_probe();
    check_policy(OBJC_ASSOCIATION_ASSIGN, false, false, false);
    check_policy(OBJC_ASSOCIATION_RETAIN_NONATOMIC, true, false, false);
    check_policy(OBJC_ASSOCIATION_COPY_NONATOMIC, false, true, false);
    check_policy(OBJC_ASSOCIATION_RETAIN, true, false, true);
    check_policy(OBJC_ASSOCIATION_COPY, false, true, true);
    the_same_value_again();
    assign_takes_any_word();
    methods_run_outside_the_lock();
    system_associations_go_last();
    CHECK_ALIVE(0);
}
