// A weak variable that was written behind the runtime's back is reported, and nothing is corrupted.
#include "probe.h"
#include <dlfcn.h>

static id object, other, registered, stray;

static void overwrite_then_release(void) {
    registered = other;
    objc_release(object);
    CHECK_PTR_EQ(registered, other);
}

static void clear_then_release(void) {
    registered = nil;
    objc_release(object);
    CHECK(!registered);
}

static void destroy_a_copy_of_the_bytes(void) {
    stray = registered;
    objc_destroyWeak(&stray);
    objc_release(object);
    CHECK(!registered);
}

static void overwrite_then_load(void) {
    registered = other;
    CHECK_PTR_EQ(objc_loadWeakRetained(&registered), other);
    CHECK_EQ(count_of(other), 2);
}

static void (*next_misuse)(void);

// The child of a threaded process is lenient with the variables that it inherits.
static void register_then_misuse(void) {
    objc_initWeak(&registered, object);
    next_misuse();
}

static const char *report_of(void (*misuse)(void)) {
    next_misuse = misuse;
    Outcome outcome = run_in_child(register_then_misuse);
    CHECK_EXITED(outcome, 0);
    return outcome.err;
}

int main(void) {
    object = new_probe();
    other = new_probe();

    CHECK_CONTAINS(report_of(overwrite_then_release), "objc[", address_text(&registered),
                   address_text(other), address_text(object), "Probe", "objc_weak_error");
    CHECK_CONTAINS(report_of(destroy_a_copy_of_the_bytes), "objc[", address_text(&stray),
                   "objc_weak_error");
    CHECK_CONTAINS(report_of(overwrite_then_load), "objc[", address_text(&registered),
                   address_text(other));
    CHECK_STR_EQ(report_of(clear_then_release), "");
    CHECK(dlsym(RTLD_DEFAULT, "objc_weak_error"));
    objc_release(object);
    objc_release(other);
}
