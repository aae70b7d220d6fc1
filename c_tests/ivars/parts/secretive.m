#include "chains.h"

@implementation Link
- (void)fill {}
- (void)check {}
@end

#define IMPLEMENT(k, first, second, third) IMPLEMENTATION(Secretive##k, first, k * 100 + 50, third)
CHAINS(IMPLEMENT)
