// Libraries that load before the classes they extend, libraries opened later, and dlclose.
// with: ../support/tracked.m
// library: parts/too_early.m
// plugin: parts/plugin.m parts/twin.m
// ldflags: -rdynamic
// variant: clang-19 abi-2.2 lld
// variant: clang-19 bfd
// variant: lld
// skip: static (the libraries need the shared runtime)
#include <dlfcn.h>
#include <objc/hooks.h>
#include "parts/journal.h"
#include "test.h"

static char journal[256];
void note(const char *event) { strcat(strcat(journal, event), " "); }

const char *origin_seen_by_library(void);

@implementation Parent
+ (void)load { note("parent"); }
+ (const char *)origin { return "program"; }
@end

static void on_load(Class cls, struct objc_category *category) {
    note(category ? "category-of" : "class");
    note(class_getName(cls));
}

static Class open_plugin(const char *name) {
    void *plugin = dlopen("libplugin.so", RTLD_NOW);
    CHECK_MSG(plugin, "%s", dlerror());
    dlclose(plugin);
    return objc_lookUpClass(name);
}

static void open_twin(void) {
    Class first = objc_getClass("Plugin");
    CHECK(dlopen("libtwin.so", RTLD_NOW) && objc_getClass("Plugin") == first);
}

int main(void) {
    CHECK_STR_EQ(journal, "parent early-subclass early-category ");
    CHECK_STR_EQ(origin_seen_by_library(), "library");
    CHECK_STR_EQ([objc_getClass("EarlySubclass") origin], "library");

    journal[0] = '\0';
    _objc_load_callback = on_load;
    _objc_lookup_class = open_plugin;
    CHECK(!objc_lookUpClass("Plugin"));
    Class plugin = objc_getClass("Plugin");
    CHECK_STR_EQ(journal, "plugin class Plugin plugin-category category-of Parent ");
    CHECK_STR_EQ(class_getName(plugin), "Plugin");
    CHECK_STR_EQ([objc_getClass("EarlySubclass") origin], "plugin");

    journal[0] = '\0';
    CHECK(open_plugin("Plugin") == plugin);
    objc_registerClassPair(objc_allocateClassPair([Tracked class], "MadeLater", 0));
    CHECK_STR_EQ(journal, "class MadeLater waited category-of MadeLater ");

    Outcome outcome = run_in_child(open_twin);
    CHECK_EXITED(outcome, 0);
    CHECK_CONTAINS(outcome.err, "class Plugin is implemented in both", "libplugin.so", "libtwin.so");
}
