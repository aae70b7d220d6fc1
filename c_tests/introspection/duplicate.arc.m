// objc_duplicateClass makes an independent sibling that behaves as the original does.
// uses: base
#include "test.h"
#include <objc/NSObject.h>
#include <objc/runtime.h>

@protocol Marked
@end
@interface Original : NSObject <Marked>
@property(nonatomic) id held;
@end
@implementation Original
+ (int)answer {
    return 42;
}
- (int)version {
    return 1;
}
@end
#pragma clang diagnostic ignored "-Wobjc-protocol-method-implementation"
@implementation Original (Newer)
- (int)version {
    return 2;
}
@end

static int third_version(void) { return 3; }

int main(void) {
    Class original = [Original class], copy = objc_duplicateClass(original, "Copy", 0);
    CHECK(copy == objc_getClass("Copy") && class_getSuperclass(copy) == [NSObject class]);
    CHECK_EQ(class_getInstanceSize(copy), class_getInstanceSize(original));
    CHECK(class_conformsToProtocol(copy, @protocol(Marked)) && class_getProperty(copy, "held"));
    CHECK_EQ([copy answer], 42);

    __weak id held;
    @autoreleasepool {
        Original *instance = [copy new];
        held = instance.held = [NSObject new];
        CHECK(held && object_getIvar(instance, class_getInstanceVariable(copy, "_held")) == held);
        CHECK_EQ([instance version], 2);
        class_replaceMethod(copy, @selector(version), (IMP)(void *)third_version, NULL);
        CHECK([instance version] == 3 && [(Original *)[Original new] version] == 2);
    }
    CHECK(!held);
    CHECK(!objc_duplicateClass(original, "Copy", 0) && !objc_duplicateClass(Nil, "Other", 0));
}
