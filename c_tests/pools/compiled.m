// @autoreleasepool, the pool around +load, and exceptions that pass through pools.
// uses: base
#include "specimen.h"

@interface Early : Specimen
@end
@implementation Early
+ (void)load {
    [[self newNamed:'l'] autorelease];
    mark('L');
}
@end

@interface Thrower : Specimen
@end
@implementation Thrower
- (void)dealloc {
    [super dealloc];
    @throw [Specimen class];
}
@end

static void unwinding_leaves_pools_to_the_next_pop(void) {
    @autoreleasepool {
        @try {
            @autoreleasepool {
                [[Specimen newNamed:'a'] autorelease];
                @throw [Specimen class];
            }
        } @catch (id thrown) {
            mark('!');
        }
        [[Specimen newNamed:'b'] autorelease];
    }
    CHECK_TRAIL("!ba");
}

static void thrown_object_outlives_its_pool(void) {
    @try {
        void *pool = objc_autoreleasePoolPush();
        @try {
            @throw [[Specimen newNamed:'e'] autorelease];
        } @finally {
            objc_autoreleasePoolPop(pool);
        }
    } @catch (Specimen *thrown) {
        CHECK([thrown isAlive]);
        mark('!');
    }
    CHECK_TRAIL("!e");
}

static void a_pop_that_throws_can_be_finished(void) {
    @autoreleasepool {
        @try {
            void *pool = objc_autoreleasePoolPush();
            [[Specimen newNamed:'a'] autorelease];
            [[Thrower newNamed:'t'] autorelease];
            [[Specimen newNamed:'b'] autorelease];
            // clang takes a direct call of the pop never to throw.
            void (*volatile pop)(void *) = objc_autoreleasePoolPop;
            pop(pool);
        } @catch (id thrown) {
            mark('!');
        }
    }
    CHECK_TRAIL("bt!a");
}

int main(void) {
    CHECK_TRAIL("Ll");
    unwinding_leaves_pools_to_the_next_pop();
    thrown_object_outlives_its_pool();
    a_pop_that_throws_can_be_finished();
    CHECK_ALIVE(0);
}
