// Literals and blocks work in the program's own +load, and its own tags are left to it.
// uses: base
#include "test.h"

#include <arcrt/Base.h>
#include <objc/objc-internal.h>

static NSUInteger early_length;

/// The library has a helper of this name, which a static link must not see.
int new_string(void) {
    return 7;
}

@interface Early : NSObject
@end
@implementation Early
+ (void)load {
    _objc_registerTaggedPointerClass(OBJC_TAG_NSNumber, self);
    @autoreleasepool {
        NSUInteger (^measure)(void) = [^{
            return [NSStringFromClass(self) length] + [@"ab" length];
        } copy];
        early_length = measure();
        [measure release];
    }
}
@end

int main(void) {
    CHECK_EQ(early_length, new_string());
    @autoreleasepool {
        CHECK(!_objc_isTaggedPointer(@42));
        CHECK_EQ([@42 intValue], 42);
    }
    CHECK_PTR_EQ(_objc_getClassForTag(OBJC_TAG_NSNumber), [Early class]);
}
