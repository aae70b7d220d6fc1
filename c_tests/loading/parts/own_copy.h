// A class that two plug-ins both carry, each with a category that only its own copy should get.
#include "tracked.h"

@interface Knob : Tracked
@end
@implementation Knob
@end

static Class loaded_into;

@implementation Knob (Own)
+ (void)load { loaded_into = self; }
- (int)plugin { return PLUGIN; }
@end

int ask_own_copy(void) { return loaded_into == [Knob class] ? [[Knob new] plugin] : -1; }
