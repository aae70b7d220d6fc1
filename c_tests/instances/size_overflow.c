// A size that wraps around gives a report and nil, never a block that is too small.
#include "probe.h"

static size_t extra;

static void create(void) { CHECK(!class_createInstance(probe_class(), extra)); }

static void create_several(void) {
    id objects[2];
    CHECK_EQ(class_createInstances(probe_class(), extra, objects, 2), 0);
}

static void copy(void) { CHECK(!object_copy(new_probe(), extra)); }

int main(void) {
    void (*const attempts[])(void) = {create, create_several, copy};
    const size_t sizes[] = {SIZE_MAX, SIZE_MAX - sizeof(Probe) + 1, SIZE_MAX - sizeof(Probe) - 3};
    for (int i = 0; i < 9; i++) {
        extra = sizes[i % 3];
        Outcome outcome = run_in_child(attempts[i / 3]);
        CHECK_EXITED(outcome, 0);
        CHECK_CONTAINS(outcome.err, "objc[", "Probe");
    }
}
