// clang's short string literals are tagged pointers, with or without a class for their tag.
#include "probe.h"

@class NSString;

static uintptr_t literal_length(METHOD) { return (uintptr_t)self >> 3 & 15; }

int main(void) {
    id literals[] = {@"", @"a", @"hi", @"fun", @"12345678"};
    void *pool = objc_autoreleasePoolPush();
    for (size_t i = 0; i < sizeof literals / sizeof *literals; i++) {
        id literal = literals[i], weak;
        CHECK(_objc_isTaggedPointer(literal));
        CHECK_PTR_EQ(objc_autorelease(objc_retain(literal)), literal);
        objc_initWeak(&weak, literal);
        release_times(literal, 3);
        CHECK_PTR_EQ(weak_target(&weak), literal);
        objc_destroyWeak(&weak);
    }
    objc_autoreleasePoolPop(pool);

    Class text = overriding("Text", "length", AS_IMP(literal_length));
    CHECK(objc_registerSmallObjectClass_np(text, 4));
    id apple = tagged_value(3);
    CHECK_EQ(SEND(uintptr_t, @"hi", "length"), 2);
    CHECK_EQ(SEND(uintptr_t, @"fun", "length"), 3);
    CHECK_PTR_EQ(object_getClass(@"12345678"), text);
    CHECK_PTR_EQ(object_getClass(apple), marking_class());
}
