#include "journal.h"

#pragma clang diagnostic ignored "-Wobjc-protocol-method-implementation"
@implementation Parent (Plugin)
+ (void)load { note("plugin-category"); }
+ (const char *)origin { return "plugin"; }
@end

@interface Plugin : Parent
@end
@implementation Plugin
+ (void)load { note("plugin"); }
@end

@interface MadeLater : Tracked
@end
@implementation MadeLater (Waiting)
+ (void)load { note("waited"); }
@end
