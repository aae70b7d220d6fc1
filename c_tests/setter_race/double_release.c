// The interleaving behind the crash, forced. A setter reads the old value and then retains the new.
// Here that retain waits until both setters have read, so both go on to release the same object.
// skip: tsan (the race on the variable is real, and intended)
// skip: checked (the checks stop this race)
#include "property.h"

static pthread_barrier_t both_have_read;
static atomic_int releases_of_old;
static id new_values[2];

static id retain_when_both_have_read(METHOD) {
    pthread_barrier_wait(&both_have_read);
    return _objc_rootRetain(self);
}

// Only counts, so that the second release has an object to land on.
static void count_release(METHOD) { releases_of_old++; }

static void set_once(int index) { set_nonatomic(new_values[index]); }

int main(void) {
    pthread_barrier_init(&both_have_read, NULL, 2);
    Class waiting = overriding("Waiting", "retain", AS_IMP(retain_when_both_have_read));
    id old = owner.held = new_instance(overriding("Old", "release", AS_IMP(count_release)));
    for (int i = 0; i < 2; i++) new_values[i] = new_instance(waiting);

    race(2, set_once);
    CHECK_EQ(count_of(old), 1);
    CHECK_EQ(releases_of_old, 2);
    // Both new values were retained for a variable that holds only one, so the other has leaked.
    CHECK(count_of(new_values[0]) == 2 && count_of(new_values[1]) == 2);
    CHECK(owner.held == new_values[0] || owner.held == new_values[1]);
    puts("nonatomic, forced interleaving: the old value had one owner and was released twice");
    _objc_rootRelease(old);
}
