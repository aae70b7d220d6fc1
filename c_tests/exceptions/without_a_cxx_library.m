// Objective-C++ that only runs destructors needs no C++ library.
// with: ../support/tracked.m parts/destructor.mm
// skip: asan tsan (their libraries bring one)
#include "tracked.h"
#include <dlfcn.h>

void call_with_destructor(void (*body)(void), int *destroyed);

static void throw_object(void) { @throw objc_autorelease([Tracked new]); }

int main(void) {
    CHECK(!dlsym(RTLD_DEFAULT, "__cxa_begin_catch"));
    int destroyed = 0;
    @autoreleasepool {
        @try {
            call_with_destructor(throw_object, &destroyed);
        } @catch (Tracked *e) {
            destroyed *= 2;
        }
    }
    CHECK_EQ(destroyed, 2);
    CHECK_LIVE(0);
}
