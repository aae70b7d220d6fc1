// An image whose constructor runs a second time is loaded once.
// with: ../support/tracked.m parts/announce.c
#include "tracked.h"

void announce_this_image(void);

static int loads;

@implementation Tracked (Extra)
+ (void)load { loads++; }
- (void)extra {}
@end

int main(void) {
    announce_this_image();
    CHECK_EQ(loads, 1);
    CHECK(class_respondsToSelector([Tracked class], @selector(extra)));
    CHECK(!class_respondsToSelector([Tracked class], @selector(missing)));
}
