// Pools that keep growing, and threads that have none.
// uses: base
// checks: own
#include "parts/gallery.h"
#include <objc/NSObject.h>
#include <pthread.h>
#include <semaphore.h>

enum { JOBS = 60000 };

@interface Scrap : NSObject
@end
@implementation Scrap
@end

@interface Receipt : NSObject
@end
@implementation Receipt
@end

OWN_FRAME static void job(int number) {
#line 100
    [[Scrap new] autorelease];
    if (number % 4 == 0) {
#line 200
        [[Receipt new] autorelease];
    }
    NO_TAIL_CALL;
}

static sem_t idle;

static void *serve(void *has_inner_pools) {
    @autoreleasepool {
        for (int number = 0; number < JOBS; number++) {
            if (!has_inner_pools) job(number);
            @autoreleasepool {
                job(number);
            }
        }
        sem_post(&idle);
        for (;;) pause();
    }
}

static void leave_worker_waiting(bool has_inner_pools) {
    pthread_t worker;
    sem_init(&idle, 0, 0);
    CHECK_EQ(pthread_create(&worker, NULL, serve, has_inner_pools ? &idle : NULL), 0);
    while (sem_wait(&idle) != 0) continue;
}

static void growing(void) { leave_worker_waiting(false); }
static void drained_each_time(void) { leave_worker_waiting(true); }

static void large_batch(void) {
    @autoreleasepool {
        for (int number = 0; number < JOBS; number++) job(number);
    }
}

static void never_exits(void) {
    @autoreleasepool {
        id object = [Scrap new];
        for (int i = 0; i < 1000001; i++) [[object retain] autorelease];
        _exit(FOUND);
    }
}

static void *import(__attribute__((unused)) void *argument) {
    for (int number = 0; number < 8; number++) job(number);
    return NULL;
}

static void *export(__attribute__((unused)) void *argument) {
    job(1);
    return NULL;
}

static void no_pools(void) {
    for (int i = 0; i < 6; i++) {
        pthread_t thread;
        CHECK_EQ(pthread_create(&thread, NULL, i % 2 ? export : import, NULL), 0);
        pthread_join(thread, NULL);
    }
}

int main(int argc, char **argv) {
    PLAY_IF_NAMED(growing);
    PLAY_IF_NAMED(drained_each_time);
    PLAY_IF_NAMED(large_batch);
    PLAY_IF_NAMED(never_exits);
    PLAY_IF_NAMED(no_pools);

    CHECK_IN_ORDER(strict_reports_of("ARCRT_CHECK=all", "growing", 1), "pools (warning)", "keeps growing",
                   "holds 75000 objects", "59200 Scrap, from job pools.m:100",
                   "14800 Receipt, from job pools.m:200");
    CHECK_EXITED(run_self("growing", "ARCRT_CHECK=pools", NULL), 0);
    strict_reports_of("ARCRT_CHECK=all", "drained_each_time", 0);
    strict_reports_of("ARCRT_CHECK=all", "large_batch", 0);
    CHECK_CONTAINS(strict_reports_of("ARCRT_CHECK=pools", "never_exits", 1), "holds 1000000 objects");
    CHECK_IN_ORDER(reports_of("no_pools", 2), "threads that begin in import", "threads that begin in export",
                   "#1 (pools) happened 30 times", "#2 (pools) happened 3 times");
}
