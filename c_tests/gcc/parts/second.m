#include "family.h"

// Its +load uses a class of a later module. That works because Child is still waiting for Parent.
@implementation Bystander
+ (void)load { note(objc_lookUpClass("Parent") ? "Bystander" : "too-early"); }
@end

// Of two categories that wait for their class, the older wins.
@implementation Parent (Later)
- (const char *)who { return "later category"; }
@end
