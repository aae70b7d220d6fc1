#include "shared.h"

@protocol FromPlugin <Shared>
@end

@interface Host (Plugin) <FromPlugin>
@end
@implementation Host (Plugin)
- (int)rootMethod {
    return 2;
}
@end

Protocol *plugin_protocol(void) { return @protocol(Shared); }
