// with: ../support/tracked.m
#include "tracked.h"

typedef id (^Getter)(void);

@interface Holder : Tracked
@property(copy) Getter getter;
@end
@implementation Holder
@end

__attribute__((noinline)) static void fill(Holder *holder) {
    __block id strong = [Tracked new];
    __block __weak id weak = strong;
    holder.getter = ^{
        id seen = weak;
        strong = nil;
        return seen;
    };
}

static int factorial(int n) {
    __block int (^recurse)(int) = ^(int k) { return k ? k * recurse(k - 1) : 1; };
    int result = recurse(n);
    recurse = nil;
    return result;
}

int main(void) {
    __weak Getter watcher;
    @autoreleasepool {
        __attribute__((objc_precise_lifetime)) Holder *holder = [Holder new];
        fill(holder);
        watcher = holder.getter;
        CHECK_LIVE(2);
        @autoreleasepool {
            CHECK(holder.getter());
        }
        CHECK(!holder.getter());
        CHECK_LIVE(1);
        fill(holder);
    }
    CHECK(!watcher);
    CHECK_LIVE(0);
    CHECK_EQ(factorial(5), 120);
}
