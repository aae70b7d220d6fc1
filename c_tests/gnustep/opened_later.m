// The concessions begin when Base is opened, and the runtime's definitions then come first, as
// they do under LD_PRELOAD.
// plugin: parts/foundation.m
#include "parts/habits.h"
#include "parts/isa.h"

#include <dlfcn.h>

static void pop_twice(void) {
    objc_autoreleasePoolPush();
    objc_autoreleasePoolPush();
    void *token = objc_autoreleasePoolPush();
    objc_autoreleasePoolPop(token);
    objc_autoreleasePoolPop(token);
}

static id copy_in_program(id object) { return NSCopyObject(object, 0, NULL); }

int main(void) {
    CHECK_FATAL(pop_twice, "pool");

    void *spanning = objc_autoreleasePoolPush();
    CHECK_MSG(dlopen("libfoundation.so", RTLD_LAZY | RTLD_LOCAL), "%s", dlerror());
    id object = [objc_getClass("MockObject") new];
    CHECK_EQ(has_packed_isa(object), !test_mode_is("raw-isa"));
    [[object retain] autorelease];

    check_copy_starts_afresh(copy_in_library);
    check_copy_starts_afresh(copy_in_program);
    check_weak_slots_can_move();
    pop_one_token_twice();

    id thrown = nil;
    @try {
        objc_enumerationMutation(object);
    } @catch (id collection) {
        thrown = collection;
    }
    CHECK_PTR_EQ(thrown, object);

    objc_autoreleasePoolPop(spanning);
    CHECK_EQ(object_getRetainCount_np(object), 1);
    [object release];
}
