#include "family.h"

// Its +load uses a class of a later module. That works because Child is still waiting for Parent.
@implementation Bystander
+ (void)load { note(objc_lookUpClass("Parent") ? "Bystander" : "too-early"); }
@end
