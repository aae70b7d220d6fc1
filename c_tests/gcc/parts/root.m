#include "root.h"

static char events[512], taken[512];

void note(const char *event) { strcat(strcat(events, event), " "); }

const char *journal(void) {
    strcpy(taken, events);
    events[0] = '\0';
    return taken;
}

@implementation Root
+ (id)new { return class_createInstance(self, 0); }
+ (Class)class { return self; }
- (id)retain {
    note("retain");
    return self;
}
- (void)release { note("release"); }
- (id)autorelease {
    note("autorelease");
    return self;
}
- (id)copyWithZone:(void *)zone {
    note(zone ? "copy-to-zone" : "copy");
    return self;
}
@end
