// A child may be the first to use the runtime, though its parent had a thread among the images.
// skip: checked (the checks must look at the images)
// skip: asan tsan (their own fork handlers or first calls look at the images)
#include "parts/beside_a_walk.h"
#include "probe.h"

static void make_and_free_an_object(void) {
    alarm(20);
    objc_release(new_probe());
    CHECK_ALIVE(0);
}

int main(void) { check_child_beside_a_walk(make_and_free_an_object); }
