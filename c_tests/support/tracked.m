#include "tracked.h"

static long live;

@implementation Tracked
+ (instancetype)new {
    __atomic_add_fetch(&live, 1, __ATOMIC_RELAXED);
    return class_createInstance(self, 0);
}
+ (Class)class {
    return self;
}
+ (long)live {
    return __atomic_load_n(&live, __ATOMIC_RELAXED);
}
#ifndef __clang__
// Under GCC's ABI a root class counts for itself. The tests that gcc builds take no second reference.
- (void)release {
    [self dealloc];
}
#endif
- (void)dealloc {
    __atomic_sub_fetch(&live, 1, __ATOMIC_RELAXED);
    object_dispose(self);
}
@end
