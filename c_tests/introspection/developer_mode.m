// In developer mode, a library's classes replace earlier ones of the same names.
// plugin: parts/edited.m
// skip: static (the images share one runtime)
#include "test.h"
#include <dlfcn.h>
#include <objc/capabilities.h>
#include <objc/developer.h>

OBJC_REQUIRE_CAPABILITY(OBJC_DEVELOPER_MODE)

__attribute__((objc_root_class))
@interface Same {
    Class isa;
    int value;
}
@end
@implementation Same
- (int)version {
    return 1;
}
@end

__attribute__((objc_root_class))
@interface Grown {
    Class isa;
}
@end
@implementation Grown
- (int)version {
    return 1;
}
@end

static int version_of(Class cls) {
    id instance = class_createInstance(cls, 0);
    int version = [instance version];
    object_dispose(instance);
    return version;
}

int main(void) {
    CHECK(objc_test_capability(OBJC_CAP_ARC) && objc_test_capability(OBJC_CAP_TRACING));
    CHECK(!objc_test_capability(OBJC_CAP_GARBAGE_COLLECTION));
    CHECK(!objc_test_capability(-1) && !objc_test_capability(99));

    Class same = objc_getClass("Same"), grown = objc_getClass("Grown");
    CHECK(version_of(same) == 1 && version_of(grown) == 1);
    objc_setDeveloperMode_np(objc_developer_mode_developer);
    CHECK_MSG(dlopen("libedited.so", RTLD_NOW), "%s", dlerror());
    CHECK(objc_getClass("Same") == same && version_of(same) == 2);
    CHECK(version_of(objc_getClass("Grown")) == 2 && version_of(grown) == 1);
}
