// Weak calls against the last release and against each other: a load gives nil or a living object.
#include "isa_fields.h"
#include "racing.h"

enum { TARGETS = 8 };

static id shared, targets[TARGETS], crossed[2];
static id (*create)(void);
static atomic_bool is_over;

static void check_load(id *variable) {
    id object = objc_loadWeakRetained(variable);
    if (object) CHECK(is_alive(object) && !_objc_rootIsDeallocating(object) && is_alive(object));
    objc_release(object);
}

static void against_the_last_release(int index) {
    for (long round = scaled(20000); index < 2 && round > 0; round--) {
        id object = create();
        objc_storeWeak(&shared, object);
        for (long look = round % 4; look > 0; look--) check_load(&shared);
        objc_release(object);
    }
    if (index == 0) is_over = true;
    for (long round = 0; index >= 2 && !is_over; round++) {
        id copy, moved;
        check_load(&shared);
        objc_copyWeak(&copy, &shared);
        objc_moveWeak(&moved, &copy);
        check_load(&moved);
        objc_destroyWeak(&moved);
        if (round % 64 == 0) sched_yield();
    }
}

// Stores that lock the same two tables from opposite ends, and stores to one variable.
static void against_each_other(int index) {
    for (long round = scaled(20000); round > 0; round--) {
        id target = targets[(index % 2 ? round : TARGETS - round % TARGETS) % TARGETS];
        CHECK_PTR_EQ(objc_storeWeak(&crossed[index % 2], target), target);
        objc_storeWeak(&shared, round % 5 ? target : nil);
        CHECK(weak_target(&crossed[index % 2]));
    }
}

static id new_own_counting_probe(void) { return new_instance((Class)objc_getClass("Own")); }

int main(void) {
    overriding("Own", "release", AS_IMP(probe_release));
    id (*const kinds[])(void) = {new_probe, new_raw_probe, new_own_counting_probe};
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        create = kinds[kind];
        is_over = false;
        race(4, against_the_last_release);
        CHECK(!shared);
        CHECK_ALIVE(0);
    }

    for (int i = 0; i < TARGETS; i++) targets[i] = new_probe();
    race(4, against_each_other);
    // A registration left behind by a lost store would be reported here, or clear too much.
    objc_storeWeak(&shared, (id)probe_class());
    for (int i = 0; i < TARGETS; i++) objc_release(targets[i]);
    CHECK(!crossed[0] && !crossed[1] && shared == (id)probe_class());
    CHECK_ALIVE(0);
}
