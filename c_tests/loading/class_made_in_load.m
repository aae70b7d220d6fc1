// Registering a class inside +load must not set off the +load methods that wait for that one.
// with: ../support/tracked.m
// library: parts/too_early.m
// ldflags: -rdynamic
// skip: static (the library needs the shared runtime)
#include "parts/journal.h"

static char journal[256];
void note(const char *event) { strcat(strcat(journal, event), " "); }

const char *origin_seen_by_library(void);

@implementation Parent
+ (void)load {
    objc_registerClassPair(objc_allocateClassPair(Nil, "Helper", 0));
    note("parent");
}
+ (const char *)origin { return "program"; }
@end

int main(void) {
    CHECK_STR_EQ(journal, "parent early-subclass early-category ");
    CHECK_STR_EQ(origin_seen_by_library(), "library");
}
