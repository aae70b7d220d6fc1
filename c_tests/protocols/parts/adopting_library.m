#include "shared.h"
#include "test.h"

static Protocol *seen_at_load;

__attribute__((objc_root_class))
@interface Early <Shared>
@end
@implementation Early
// The program's image has not loaded yet, though its copy of the protocol may be the one in use.
+ (void)load {
    seen_at_load = @protocol(Shared);
    CHECK_STR_EQ(object_getClassName(seen_at_load), "Protocol");
    CHECK(class_conformsToProtocol(self, objc_getProtocol("Root")));
    CHECK(protocol_getMethodDescription(seen_at_load, @selector(rootMethod), YES, YES).name);
}
- (int)rootMethod {
    return 1;
}
@end

Protocol *library_protocol(void) {
    CHECK_PTR_EQ(@protocol(Shared), seen_at_load);
    return seen_at_load;
}
