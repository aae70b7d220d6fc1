// In dealloc, old weak references read nil and new ones are stored as nil, as ARC specifies.
// uses: base
#include "specimen.h"

static __weak id earlier, later;
static id keeper;

// Out of line, or the optimiser would take a variable to hold what was just stored in it.
__attribute__((noinline, weak)) id load(__weak id *variable) { return *variable; }

@interface Mortal : Specimen
@end
@implementation Mortal
- (void)dealloc {
    @autoreleasepool {
        keeper = self;
        __weak id fresh = self;
        later = self;
        CHECK(!load(&earlier) && !load(&fresh) && !load(&later));
        CHECK_PTR_EQ((__bridge void *)keeper, (__bridge void *)self);
        keeper = nil;
    }
}
@end

int main(void) {
    PRECISE id bystander = [Specimen new];
    for (int is_weakly_held = 0; is_weakly_held < 2; is_weakly_held++) {
        later = bystander;
        {
            PRECISE id mortal = [Mortal newNamed:'d'];
            if (is_weakly_held) earlier = mortal;
        }
        CHECK_TRAIL("d");
        CHECK(!earlier && !later);
    }
}
