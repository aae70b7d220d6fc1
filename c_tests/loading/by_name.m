// Which class a name stands for: among copies in several plug-ins, and when a hook supplies it.
// with: ../support/tracked.m
// plugin: parts/own_copy_1.m parts/copy_extender.m
// stderr: class Knob is implemented in both
// leaks: Knob (the plug-ins never release the instances that they ask)
#include "tracked.h"
#include <dlfcn.h>
#include <objc/Protocol.h>

static int ask(const char *library, const char *function) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    CHECK_MSG(handle, "%s", dlerror());
    return ((int (*)(void))dlsym(handle, function))();
}

static void each_category_goes_to_its_own_copy(void) {
    CHECK_EQ(ask("libown_copy_1.so", "ask_own_copy"), 1);
    CHECK_EQ(ask("libown_copy_2.so", "ask_own_copy"), 2);
    CHECK_EQ(ask("libown_copy_1.so", "ask_own_copy"), 1);
    CHECK_EQ(ask("libcopy_extender.so", "ask_extended_copy"), 3);
    CHECK(!class_respondsToSelector(objc_getClass("Knob"), sel_registerName("extension")));
}

static objc_hook_getClass before_first, before_second;
static int questions;

static BOOL first_hook(const char *name, Class *class) {
    questions++;
    // It is not asked again for the name that it is working on.
    CHECK(!objc_getClass(name));
    if (strcmp(name, "Nickname") != 0) return before_first(name, class);
    *class = objc_getClass("Tracked");
    return YES;
}

static BOOL second_hook(const char *name, Class *class) {
    if (strcmp(name, "Lazy") != 0) return before_second(name, class);
    *class = objc_allocateClassPair(Nil, name, 0);
    objc_registerClassPair(*class);
    return YES;
}

static void hooks_supply_missing_classes(void) {
    objc_setHook_getClass(first_hook, &before_first);
    objc_setHook_getClass(second_hook, &before_second);
    CHECK(before_first && before_second == first_hook);
    CHECK(objc_getClass("Tracked") && questions == 0);
    CHECK(objc_getClass("Nickname") == [Tracked class] && objc_lookUpClass("Nickname") == [Tracked class]);
    CHECK(!objc_getClass("Missing") && questions == 3);
    CHECK_STR_EQ(class_getName(objc_getMetaClass("Lazy")), "Lazy");
}

static void a_buffer_may_hold_another_name_next_time(void) {
    char name[16] = "Tracked";
    for (int i = 0; i < 2; i++) CHECK_PTR_EQ(objc_getClass(name), [Tracked class]);
    SEL first = sel_registerName(name);
    strcpy(name, "Tracker");
    CHECK(!objc_getClass(name) && !objc_lookUpClass(name) && !sel_isEqual(sel_registerName(name), first));
    Class passing = objc_allocateClassPair(Nil, name, 0);
    objc_registerClassPair(passing);
    CHECK_PTR_EQ(objc_getClass(name), passing);
    objc_disposeClassPair(passing);
    CHECK(!objc_getClass(name));
    for (int i = 0; i < 6; i++) {
        strcpy(name, i % 2 ? "Tracked" : "Protocol");
        CHECK_STR_EQ(class_getName(objc_lookUpClass(name)), name);
    }
    // Some of these share a place among the hints with a real class.
    for (int i = 0; i < 5000; i++) {
        snprintf(name, sizeof name, "Tracked%d", i);
        CHECK(!objc_lookUpClass(name));
    }
}

@interface Protocol (Inherited)
+ (Class)class;
@end

int main(void) {
    CHECK_PTR_EQ([Protocol class], objc_getClass("Protocol"));
    a_buffer_may_hold_another_name_next_time();
    each_category_goes_to_its_own_copy();
    hooks_supply_missing_classes();
}
