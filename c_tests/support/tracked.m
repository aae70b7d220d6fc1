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
- (void)dealloc {
    __atomic_sub_fetch(&live, 1, __ATOMIC_RELAXED);
    object_dispose(self);
}
@end
