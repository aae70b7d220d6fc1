#include "family.h"

@implementation Parent
+ (void)load { note("Parent"); }
+ (void)initialize { note("initialize"); }
- (const char *)who { return "parent"; }
+ (const char *)kind { return "kind"; }
@end
