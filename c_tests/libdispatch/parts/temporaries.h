// Counted objects that only a pool owns, for work items to leave behind.
#pragma once

#include "tracked.h"
#include <dispatch/dispatch.h>
#include <pthread.h>

enum { ITEMS = 1000 };

extern void *(*_dispatch_begin_NSAutoReleasePool)(void);
extern void (*_dispatch_end_NSAutoReleasePool)(void *);

// An idle worker exits after a while, and that drains it with no help from libdispatch.
static _Thread_local bool is_exiting;
// It is older than the runtime's key, so its destructor runs first.
static pthread_key_t exit_key;

static void note_exit(void *unused) {
    (void)unused;
    is_exiting = true;
}

@interface Temporary : Tracked
@end

@implementation Temporary
+ (void)load {
    CHECK_EQ(pthread_key_create(&exit_key, note_exit), 0);
}
+ (instancetype)new {
    pthread_setspecific(exit_key, self);
    return [super new];
}
- (void)dealloc {
    CHECK(!is_exiting);
    [super dealloc];
}
@end

static inline void make_temporary(void *unused) {
    (void)unused;
    objc_autorelease([Temporary new]);
}

// A worker drains its pool when it runs out of work, which no call waits for.
static inline void check_temporaries_die(long survivors) {
    for (int tries = 0; tries < 20000 && [Tracked live] > survivors; tries++) usleep(1000);
    CHECK_LIVE(survivors);
}

// Runs this program again in each way that reports an autorelease with no pool.
static inline void check_no_pool_is_missed(const char *argument) {
    const char *checks[] = {"OBJC_DEBUG_MISSING_POOLS=YES", "ARCRT_CHECK=pools"};
    // The checked build is shared, and must have the only malloc.
    bool can_check = !test_mode_is("static") && !test_mode_is("asan") && !test_mode_is("valgrind");
    for (int i = 0; i < (can_check ? 2 : 1); i++) {
        Outcome outcome = run_self(argument, checks[i], NULL);
        CHECK_EXITED(outcome, 0);
        CHECK_STR_EQ(outcome.err, "");
    }
}
