#include <objc/runtime.h>

@protocol Root
- (int)rootMethod;
@end
@protocol Shared <Root>
@end

__attribute__((objc_root_class))
@interface Host
@end

Protocol *library_protocol(void);
