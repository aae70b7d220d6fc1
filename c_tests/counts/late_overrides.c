// A counting method that arrives late takes effect at once, for living instances and for subclasses
// old and new. Each way of arriving has a process to itself.
#include "probe.h"

static Class parent;
static SEL retain;
static void (*install)(void);
static bool reaches_root;

static Method root_retain(void) { return class_getInstanceMethod(probe_class(), retain); }

static void add(void) { ADD_METHOD(parent, "retain", marked_retain); }
static void replace(void) { class_replaceMethod(parent, retain, AS_IMP(marked_retain), "@16@0:8"); }
static void set_in_root(void) { method_setImplementation(root_retain(), AS_IMP(marked_retain)); }

static void replace_in_root(void) {
    class_replaceMethod(probe_class(), retain, AS_IMP(marked_retain), "@16@0:8");
}

static Method spare_method(void) {
    return class_getInstanceMethod(probe_class(), sel_registerName("spare"));
}

static void exchange(void) { method_exchangeImplementations(root_retain(), spare_method()); }
static void exchange_reversed(void) {
    method_exchangeImplementations(spare_method(), root_retain());
}

static void reparent(void) {
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    class_setSuperclass(parent, overriding("Foster", "retain", AS_IMP(marked_retain)));
}

static bool is_sent_retain(id object) {
    trail[0] = '\0';
    objc_release(objc_retain(object));
    CHECK_EQ(count_of(object), 1);
    return !strcmp(trail, "+");
}

static void try_installing(void) {
    Class child = subclass(parent, "Child");
    id objects[] = {new_probe(), new_instance(parent), new_instance(subclass(child, "Grandchild"))};
    for (int i = 0; i < 3; i++) CHECK(!is_sent_retain(objects[i]));
    install();
    CHECK_EQ(is_sent_retain(objects[0]), reaches_root);
    CHECK(is_sent_retain(objects[1]) && is_sent_retain(objects[2]));
    id latecomer = new_instance(subclass(child, "Latecomer"));
    CHECK(is_sent_retain(latecomer));
    objc_release(latecomer);
    for (int i = 0; i < 3; i++) objc_release(objects[i]);
    CHECK_ALIVE(0);
}

// The last release has short cuts of its own.
static void add_release_to_a_sole_owner(void) {
    id object = new_instance(parent);
    ADD_METHOD(parent, "release", marked_release);
    objc_release(object);
    CHECK_TRAIL("-");
    CHECK_ALIVE(0);
}

int main(void) {
    parent = subclass(probe_class(), "Parent");
    retain = sel_registerName("retain");
    ADD_METHOD(probe_class(), "spare", marked_retain);
    void (*const ways[])(void) = {add, replace, reparent, set_in_root, replace_in_root, exchange,
                                  exchange_reversed};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        install = ways[i];
        reaches_root |= install == set_in_root;
        Outcome outcome = run_in_child(try_installing);
        CHECK_MSG(outcome.status == 0, "way %zu: %s", i, outcome.err);
    }
    add_release_to_a_sole_owner();
}
