// Nothing uses this class, its protocols or the one constant string, which the optimiser drops.
#include <arcrt/Base.h>

@interface Unused : NSObject <NSCopying>
@end

@implementation Unused
- (id)copyWithZone:(NSZone *)zone {
    NSString *optimised_away = @"a constant string";
    (void)zone, (void)optimised_away, (void)@protocol(NSCopying);
    return self;
}
@end

int main(void) {
    return [(id)objc_getClass("Unused") conformsToProtocol:objc_getProtocol("NSCopying")] ? 0 : 1;
}
