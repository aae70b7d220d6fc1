// Each load replaces a method that running threads are calling, and so empties their caches.
#include <objc/NSObject.h>

// Protected, so that each copy of this library counts for itself.
__attribute__((visibility("protected"))) int loads;

@implementation NSObject (Visitor)
+ (void)load { loads++; }
- (BOOL)isVisited { return YES; }
@end
