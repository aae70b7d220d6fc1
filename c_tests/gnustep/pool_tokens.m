// With Base loaded, a token is a position in the thread's pool stack.
// library: parts/foundation.m
// skip: checked (it autoreleases with no pool on purpose)
#include "parts/habits.h"

#include <pthread.h>

static void autorelease_times(id object, int times) {
    while (times--) [[object retain] autorelease];
}

// As with an NSAutoreleasePool that is abandoned inside an @autoreleasepool.
static void a_late_token_releases_nothing_older(id object, int depth) {
    void *outer = objc_autoreleasePoolPush();
    autorelease_times(object, 2);
    void *enclosing = objc_autoreleasePoolPush();
    autorelease_times(object, depth);
    void *abandoned = objc_autoreleasePoolPush();
    autorelease_times(object, 1);
    objc_autoreleasePoolPop(enclosing);

    objc_autoreleasePoolPop(abandoned);
    CHECK_EQ(object_getRetainCount_np(object), 3);
    objc_autoreleasePoolPop(outer);
    CHECK_EQ(object_getRetainCount_np(object), 1);
}

// As -emptyPool does, with the token at every place near the end of a page.
static void a_pool_is_used_after_its_pop(id object, int depth) {
    void *outer = objc_autoreleasePoolPush();
    autorelease_times(object, depth);
    void *token = objc_autoreleasePoolPush();
    for (int round = 0; round < 3; round++) {
        autorelease_times(object, round * 600 + 1);
        void *inner = objc_autoreleasePoolPush();
        autorelease_times(object, 1);
        objc_autoreleasePoolPop(inner);
        CHECK_EQ(objc_arc_autorelease_count_np(), depth + round * 600 + 1);
        objc_autoreleasePoolPop(token);
        CHECK_EQ(object_getRetainCount_np(object), depth + 1);
    }
    objc_autoreleasePoolPop(outer);
}

static void *reuse_a_threads_first_token(void *object) {
    void *token = objc_autoreleasePoolPush();
    for (int round = 0; round < 3; round++) {
        autorelease_times(object, round);
        objc_autoreleasePoolPop(token);
        CHECK_EQ(object_getRetainCount_np(object), 1);
    }
    return NULL;
}

int main(void) {
    id object = [MockObject new];
    pop_one_token_twice();
    for (int depth = 0; depth < 3000; depth += 499) a_late_token_releases_nothing_older(object, depth);
    for (int depth = 500; depth < 510; depth++) a_pool_is_used_after_its_pop(object, depth);

    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, reuse_a_threads_first_token, object), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    [object release];
}
