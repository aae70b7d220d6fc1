// A child may be the first to use the runtime, though its parent had a thread among the images.
// skip: checked (the checks must look at the images)
// skip: asan tsan (their own fork handlers or first calls look at the images)
#include "probe.h"
#include "racing.h"
#include <link.h>

static Cue is_inside, may_leave;

static int linger(struct dl_phdr_info *image UNUSED, size_t size UNUSED, void *unused UNUSED) {
    give(&is_inside);
    await(&may_leave);
    return 1;
}

static void visit_the_images(void) { dl_iterate_phdr(linger, NULL); }

static void make_and_free_an_object(void) {
    alarm(20);
    objc_release(new_probe());
    CHECK_ALIVE(0);
}

int main(void) {
    pthread_t visitor = start_thread_with_stack(visit_the_images, 1 << 20);
    await(&is_inside);
    CHECK_EXITED(run_in_child(make_and_free_an_object), 0);
    give(&may_leave);
    join(visitor);
}
