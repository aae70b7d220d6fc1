// Forks while another thread is walking glibc's list of images, which leaves it locked in the child.
#pragma once
#include "racing.h"
#include <link.h>

static Cue is_walking, may_go_on;

static int linger(struct dl_phdr_info *image, size_t size, void *context) {
    (void)image, (void)size, (void)context;
    give(&is_walking);
    await(&may_go_on);
    return 1;
}

static void walk(void) { dl_iterate_phdr(linger, NULL); }

static void check_child_beside_a_walk(void (*body)(void)) {
    pthread_t walker = start_thread(walk);
    await(&is_walking);
    CHECK_EXITED(run_in_child(body), 0);
    give(&may_go_on);
    join(walker);
}
