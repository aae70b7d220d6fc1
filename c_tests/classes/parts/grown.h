#include "tracked.h"

@interface Grown : Tracked {
    char visible;
}
- (void)fill;
- (BOOL)isIntact;
@end
