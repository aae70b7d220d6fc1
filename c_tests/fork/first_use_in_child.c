// A child may be the first to use the runtime, though its parent had a thread among the images.
// skip: asan tsan (their own fork handlers or first calls look at the images)
#include "beside_a_walk.h"
#include "probe.h"
#include <arcrt.h>

static void make_and_free_an_object(void) {
    alarm(20);
    objc_release(new_probe());
    CHECK_ALIVE(0);
}

// The runtime then looks whether this is one of libdispatch's threads.
static void autorelease_with_signals_blocked(void) {
    alarm(20);
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    void *pool = objc_autoreleasePoolPush();
    objc_autorelease(new_probe());
    objc_autoreleasePoolPop(pool);
    CHECK_ALIVE(0);
}

static void describe_an_object(void) {
    alarm(20);
    id probe = new_probe();
    arcrt_describe(probe);
    objc_release(probe);
}

int main(void) {
    check_child_beside_a_walk(make_and_free_an_object);
    check_child_beside_a_walk(autorelease_with_signals_blocked);
    check_child_beside_a_walk(describe_an_object);
}
