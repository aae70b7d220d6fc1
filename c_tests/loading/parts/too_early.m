// Its constructor runs before that of the program, which defines Parent.
#include "journal.h"

#pragma clang diagnostic ignored "-Wobjc-protocol-method-implementation"
@implementation Parent (Early)
+ (void)load { note("early-category"); }
+ (const char *)origin { return "library"; }
@end

@interface EarlySubclass : Parent
@end
@implementation EarlySubclass
+ (void)load { note("early-subclass"); }
@end

const char *origin_seen_by_library(void) { return [Parent origin]; }
