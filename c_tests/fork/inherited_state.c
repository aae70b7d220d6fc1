// What the child keeps of the forking thread's pools and objects, and of everyone's locks.
#include "pool_page.h"
#include "racing.h"

static void *pool;
static id weak, theirs, ours;
static Cue has_locked, may_unlock;

static void pop_the_parents_pool(void) {
    CHECK(weak_target(&weak));
    objc_autoreleasePoolPop(pool);
    CHECK(!weak);
    CHECK_ALIVE(0);
}

static void from_a_secondary_thread(void) {
    pool = objc_autoreleasePoolPush();
    objc_initWeak(&weak, objc_autorelease(new_probe()));
    autorelease_probes(2 * PAGE_SLOTS);
    CHECK_EXITED(run_in_child(pop_the_parents_pool), 0);
    pop_the_parents_pool();
}

static pid_t child;

static void fork_now(id self UNUSED) { child = fork(); }

static void in_the_middle_of_a_pop(void) {
    pool = objc_autoreleasePoolPush();
    autorelease_probes(3);
    objc_autorelease(new_probe_that(fork_now, 0));
    objc_autoreleasePoolPop(pool);
    CHECK_ALIVE(0);
    if (child == 0) _exit(0);
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void hold_theirs(void) {
    objc_sync_enter(theirs);
    give(&has_locked);
    await(&may_unlock);
    CHECK_EQ(objc_sync_exit(theirs), 0);
}

static void take_both_locks(void) {
    CHECK(objc_sync_try_enter(theirs) && objc_sync_try_enter(ours));
    CHECK(objc_sync_exit(theirs) == 0 && objc_sync_exit(ours) == 0);
}

static void with_locks_held(void) {
    theirs = (id)probe_class(), ours = (id)metaclass(probe_class());
    pthread_t holder = start_thread(hold_theirs);
    await(&has_locked);
    objc_sync_enter(ours);
    CHECK_EXITED(run_in_child(take_both_locks), 0);
    CHECK(!objc_sync_try_enter(theirs));
    CHECK_EQ(objc_sync_exit(ours), 0);
    give(&may_unlock);
    join(holder);
}

int main(void) {
    in_the_middle_of_a_pop();
    on_another_thread(from_a_secondary_thread);
    with_locks_held();
}
