// Under ARC with -fobjc-arc-exceptions, unwinding releases every variable, and nothing leaks.
// with: ../support/tracked.m
// cflags: -fobjc-arc-exceptions
#include "tracked.h"

__attribute__((noinline)) static void descend(int depth) {
    __attribute__((objc_precise_lifetime)) Tracked *local = [Tracked new];
    __weak id watcher = local;
    __block id shared = [Tracked new];
    void (^next)(void) = ^{
        if (depth == 0) @throw shared;
        descend(depth - 1);
    };
    next();
    FAIL("%p was not unwound", (__bridge void *)watcher);
}

int main(void) {
    __weak id thrown;
    @autoreleasepool {
        @try {
            @autoreleasepool {
                descend(20);
            }
        } @catch (Tracked *e) {
            thrown = e;
            CHECK_LIVE(1);
        }
    }
    CHECK(!thrown);
    CHECK_LIVE(0);
}
