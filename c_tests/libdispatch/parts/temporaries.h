// Counted objects that only a pool owns, for work items to leave behind.
#pragma once

#include "tracked.h"
#include <dispatch/dispatch.h>

enum { ITEMS = 1000 };

extern void *(*_dispatch_begin_NSAutoReleasePool)(void);
extern void (*_dispatch_end_NSAutoReleasePool)(void *);

static inline void make_temporary(void *unused) {
    (void)unused;
    objc_autorelease([Tracked new]);
}

// A worker drains its pool when it runs out of work, which no call waits for. One that has been idle
// for five seconds exits, which drains it too, so the wait must be shorter than that.
static inline void check_temporaries_die(long survivors) {
    for (int tries = 0; tries < 4000 && [Tracked live] != survivors; tries++) usleep(1000);
    CHECK_LIVE(survivors);
}

// Runs this program again in each way that reports an autorelease with no pool.
static inline void check_no_pool_is_missed(const char *argument) {
    const char *checks[] = {"OBJC_DEBUG_MISSING_POOLS=YES", "ARCRT_CHECK=pools"};
    for (int i = 0; i < 2; i++) {
        Outcome outcome = run_self(argument, checks[i], NULL);
        CHECK_EXITED(outcome, 0);
        CHECK_STR_EQ(outcome.err, "");
    }
}
