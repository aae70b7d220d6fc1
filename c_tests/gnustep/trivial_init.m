// objc_alloc_init skips an -init that its class has declared trivial, and no other.
#include "test.h"

#include <objc/objc-internal.h>
#include <objc/runtime.h>

static int inits;

static id counted_init(id self, SEL _cmd) { return (void)_cmd, inits++, self; }

__attribute__((objc_root_class))
@interface Plain { Class isa; } @end
@implementation Plain
+ (id)alloc { return class_createInstance(self, 0); }
- (id)init { return counted_init(self, _cmd); }
@end

@interface Trivial : Plain @end
@implementation Trivial
+ (void)_TrivialAllocInit {}
- (id)init { return counted_init(self, _cmd); }
@end

@interface Heir : Trivial @end
@implementation Heir @end

@interface Overrider : Trivial @end
@implementation Overrider
- (id)init { return counted_init(self, _cmd); }
@end

@interface Extended : Trivial @end
@implementation Extended @end
@implementation Extended (Init)
- (id)init { return counted_init(self, _cmd); }
@end

@interface Cluster : Trivial @end
@implementation Cluster
+ (id)alloc { return (id)[Overrider alloc]; }
@end

static int inits_for(const char *class) {
    inits = 0;
    object_dispose(objc_alloc_init(objc_getClass(class)));
    return inits;
}

int main(void) {
    CHECK_EQ(inits_for("Plain"), 1);
    CHECK_EQ(inits_for("Trivial"), 0);
    CHECK_EQ(inits_for("Heir"), 0);
    CHECK_EQ(inits_for("Overrider"), 1);
    CHECK_EQ(inits_for("Extended"), 1);
    CHECK_EQ(inits_for("Cluster"), 1);

    Method init = class_getInstanceMethod(objc_getClass("Trivial"), @selector(init));
    method_setImplementation(init, (IMP)(void *)counted_init);
    CHECK_EQ(inits_for("Heir"), 1);
}
