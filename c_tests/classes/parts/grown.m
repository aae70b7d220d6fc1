#include "grown.h"
#include <string.h>

@implementation Grown {
    char hidden[42];
}
- (void)fill { memset(hidden, visible = 'x', sizeof hidden); }
- (BOOL)isIntact {
    for (size_t i = 0; i < sizeof hidden; i++)
        if (hidden[i] != 'x') return NO;
    return visible == 'x';
}
@end
