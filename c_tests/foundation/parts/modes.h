// Runs a test's checks with tagged pointers on, unscrambled and off.
#pragma once

#include "test.h"

#include <arcrt/Base.h>
#include <objc/objc-internal.h>

#define CHECK_TEXT(string, expected) CHECK_STR_EQ([(string) UTF8String], expected)

#if __has_feature(objc_arc)
#define IS_TAGGED(object) _objc_isTaggedPointer((__bridge void *)(object))
#else
#define IS_TAGGED(object) _objc_isTaggedPointer(object)
#endif
// Tagged unless tagging is off.
#define CHECK_FITS(object) CHECK(IS_TAGGED(object) == _objc_taggedPointersEnabled())

static void run_checks(void);

int main(int argc, char **argv) {
    if (argc > 1) CHECK_EQ(_objc_taggedPointersEnabled(), strcmp(argv[1], "off") != 0);
    @autoreleasepool {
        run_checks();
    }
    if (argc > 1) return 0;
    CHECK_EXITED(run_self("off", "OBJC_DISABLE_TAGGED_POINTERS=YES", NULL), 0);
    CHECK_EXITED(run_self("plain", "OBJC_DISABLE_TAG_OBFUSCATION=YES", NULL), 0);
}
