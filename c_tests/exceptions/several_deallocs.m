// When several deallocs throw during one release, all of them run, and the first exception arrives.
// leaks: Probe (their deallocs throw)
#include "probe.h"
#include "racing.h"

static int throws;

static void throw_a_probe(id self UNUSED) {
    id thrown = new_probe_that(NULL, ++throws);
    objc_autorelease(thrown);
    @throw thrown;
}

// It frees itself first, so that whatever is left alive is the runtime's doing.
static void dispose_and_throw(METHOD) {
    record_death(&PROBE(self)->pulse);
    object_dispose(self);
    throw_a_probe(nil);
}

static Class thrower;

static void expect_three_throws(void (*action)(id), id object) {
    throws = 0;
    void *pool = objc_autoreleasePoolPush();
    @try {
        action(object);
        FAIL("nothing was thrown");
    } @catch (id thrown) {
        CHECK_EQ(PROBE(thrown)->number, 1);
    }
    objc_autoreleasePoolPop(pool);
    CHECK_EQ(throws, 3);
}

static id new_owner(void) {
    static char keys[6];
    id owner = new_probe();
    for (int i = 0; i < 6; i++) hand_to(owner, &keys[i], i % 2 ? new_instance(thrower) : new_probe());
    return owner;
}

static void among_associations(void) {
    id weak, owner = new_owner();
    objc_initWeak(&weak, owner);
    expect_three_throws(objc_release, owner);
    CHECK(!weak);
    CHECK_ALIVE(0);

    expect_three_throws(objc_removeAssociatedObjects, owner = new_owner());
    CHECK_ALIVE(1);
    objc_release(owner);
}

static id dying_owner;

static void leave_throwers_and_throw(METHOD) {
    static char keys[3];
    for (int i = 0; i < 3; i++) hand_to(dying_owner, &keys[i], i ? new_instance(thrower) : new_probe());
    dispose_and_throw(self, command);
}

static void among_associations_made_during_teardown(void) {
    Class bequeather = overriding("Bequeather", "dealloc", AS_IMP(leave_throwers_and_throw));
    hand_to(dying_owner = new_probe(), &dying_owner, new_instance(bequeather));
    expect_three_throws(objc_release, dying_owner);
    CHECK_ALIVE(0);
}

static bool has_added_throwers;

// The first link whose child has to wait puts three throwers in the queue behind it.
static void release_the_next(id self) {
    id next = (id)PROBE(self)->number;
    long before = objects_alive();
    objc_release(next);
    if (!next || objects_alive() < before || has_added_throwers) return;
    has_added_throwers = true;
    for (int i = 0; i < 3; i++) objc_release(new_instance(thrower));
}

static void release_a_chain(id unused UNUSED) {
    id head = nil;
    for (int i = 0; i < 20000; i++) head = new_probe_that(release_the_next, (long)head);
    objc_release(head);
}

static void among_deferred_deaths(void) {
    expect_three_throws(release_a_chain, nil);
    CHECK_ALIVE(0);
}

int main(void) {
    thrower = overriding("Thrower", "dealloc", AS_IMP(dispose_and_throw));
    among_associations();
    among_associations_made_during_teardown();
    join(start_thread_with_stack(among_deferred_deaths, 256 << 10));
}
