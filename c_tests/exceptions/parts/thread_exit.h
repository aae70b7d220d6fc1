// pthread_exit and cancellation run @finally blocks and release @synchronized locks.
#include "tracked.h"
#include <pthread.h>
#include <semaphore.h>

static id guard;
static sem_t waiting;
static char trace[16];
static void note(char step) { trace[strlen(trace)] = step; }

static void leave(void) { pthread_exit((void *)42); }

static void wait_to_be_cancelled(void) {
    sem_post(&waiting);
    for (;;) pause();
}

static void *guarded(void *end) {
    @try {
        @synchronized(guard) {
            @try {
                ((void (*)(void))end)();
            } @catch (id e) {
                note('i');
            } @finally {
                note('1');
            }
        }
    } @finally {
        note('2');
    }
    return NULL;
}

static void *rethrowing(void *end) {
    @try {
        guarded(end);
    } @catch (...) {
        note('r');
        @throw;
    }
    return NULL;
}

static void *inside_a_handler(void *end) {
    objc_autoreleasePoolPush(); // The thread's end pops it.
    @try {
        @throw objc_autorelease([Tracked new]);
    } @catch (id e) {
        ((void (*)(void))end)();
    }
    return NULL;
}

static void check(void *(*body)(void *), const char *expected) {
    for (int cancel = 0; cancel < 2; cancel++) {
        pthread_t thread;
        void *result, *end = (void *)(cancel ? wait_to_be_cancelled : leave);
        CHECK_EQ(pthread_create(&thread, NULL, body, end), 0);
        if (cancel) {
            sem_wait(&waiting);
            pthread_cancel(thread);
        }
        pthread_join(thread, &result);
        CHECK_PTR_EQ(result, cancel ? PTHREAD_CANCELED : (void *)42);
        @synchronized(guard) {
            CHECK_STR_EQ(trace, expected);
        }
        CHECK_LIVE(1);
        memset(trace, 0, sizeof trace);
    }
}

#ifndef __cplusplus
static void *swallowing(void *end) {
    @try {
        @try {
            guarded(end);
        } @catch (...) {
            note('s');
        }
        note('x');
    } @finally {
        note('3');
    }
    return NULL;
}
#endif

int main(void) {
    sem_init(&waiting, 0, 0);
    guard = [Tracked new];
    check(guarded, "12");
    check(rethrowing, "12r");
    check(inside_a_handler, "");
#ifndef __cplusplus
    check(swallowing, "12s3");
#endif
    objc_release(guard);
}
