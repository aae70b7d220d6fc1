#include "family.h"

@interface Grandchild : Child
@end
@implementation Grandchild
@end

@implementation Child (Late)
+ (void)load { note("Child(Late)"); }
- (const char *)who { return [super who]; }
+ (const char *)kind { return strcmp([super kind], "kind") == 0 ? "late kind" : "lost"; }
@end

@implementation Bystander
+ (void)load { note("second-Bystander"); }
@end
