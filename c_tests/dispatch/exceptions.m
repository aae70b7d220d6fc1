// Exceptions pass through everything that runs in the middle of a send.
// with: ../support/tracked.m
// cflags: -Wno-unused-parameter
// variant: clang-19 abi-2.2
#include <objc/hooks.h>
#include "tracked.h"
#include "test.h"

static id error;
static int initializations, resolutions;

@interface Tracked (Unimplemented)
- (void)missing;
@end

@interface Fragile : Tracked
@end
@implementation Fragile
+ (void)initialize {
    initializations++;
    @throw error;
}
+ (BOOL)resolveInstanceMethod:(SEL)selector {
    resolutions++;
    @throw error;
}
+ (void)traced { @throw error; }
@end

@interface Refusing : Tracked
@end
@implementation Refusing
- (void)doesNotRecognizeSelector:(SEL)selector { @throw error; }
@end

static IMP ask_for_return(id receiver, SEL selector, IMP method,
                          int is_return, void *result) {
    return (IMP)1;
}

#define CHECK_THROWS(statement)                      \
    do {                                             \
        id caught = nil;                             \
        @try {                                       \
            statement;                               \
        } @catch (id thrown) { caught = thrown; }    \
        CHECK(caught == error);                      \
    } while (0)

int main(void) {
    error = [Tracked new];
    CHECK_THROWS([Fragile class]);
    id fragile = [Fragile new], refusing = [Refusing new];
    CHECK_THROWS([fragile missing]);
    CHECK_THROWS([fragile missing]);
    CHECK(initializations == 1 && resolutions == 2);
    CHECK_THROWS([refusing missing]);
    objc_registerTracingHook(@selector(traced), ask_for_return);
    CHECK_THROWS(((void (*)(id, SEL))(void *)objc_msgSend)([Fragile class], @selector(traced)));
    objc_release(fragile);
    objc_release(refusing);
}
