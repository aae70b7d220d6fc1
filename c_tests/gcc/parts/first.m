// Its constructor runs before that of any class which it needs.
#include "family.h"

@implementation Child
+ (void)load { note("Child"); }
- (const char *)who { return strcmp([super who], "category") == 0 ? "child" : "lost"; }
+ (const char *)kind { return [super kind]; }
@end

@implementation Parent (Early)
+ (void)load { note("Parent(Early)"); }
- (const char *)who { return "category"; }
@end
