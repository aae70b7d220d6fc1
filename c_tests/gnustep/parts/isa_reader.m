#include "isa_reader.h"

@implementation Connector
- (Class)ownIsa { return isa; }
@end
