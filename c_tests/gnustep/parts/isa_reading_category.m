#include "isa_reader.h"

@implementation MockPointerArray (Old)
- (Class)ownIsa { return isa; }
@end
