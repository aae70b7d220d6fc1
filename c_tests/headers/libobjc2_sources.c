// What sources written for libobjc2, and GNUstep Base above all, expect of the headers.
// skip: checked (it gives the checks no object, which fails a strict run)
#include <objc/objc.h>

// This one header brings in the runtime, messages and slots.
_Static_assert(sizeof(&class_getName) + sizeof(&objc_msgSend) + sizeof(struct objc_slot) > 0, "");

#include "test.h"
#include <objc/capabilities.h>

#if !defined(__GNUSTEP_RUNTIME__) || !defined(__GNUSTEP_MSGSEND__)
#error "Base would take this for another runtime"
#endif
#if OBJC_SMALL_OBJECT_MASK != 7 || OBJC_SMALL_OBJECT_SHIFT != 3
#error "Base tests these in the preprocessor"
#endif

OBJC_REQUIRE_CAPABILITY(OBJC_CAP_ARC)

int main(void) {
    CHECK(objc_test_capability(OBJC_ARC_AUTORELEASE_DEBUG));
    CHECK_EQ((BOOL)-1, 255);
}
