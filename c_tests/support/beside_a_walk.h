// Another thread that is walking glibc's list of images, and so holds its lock. A child never gets it.
#pragma once
#include "racing.h"
#include <link.h>

static Cue is_walking, may_go_on;

static int keep_the_list(struct dl_phdr_info *image, size_t size, void *context) {
    (void)image, (void)size, (void)context;
    give(&is_walking);
    await(&may_go_on);
    return 1;
}

static void walk(void) { dl_iterate_phdr(keep_the_list, NULL); }

// The lock stays taken until `may_go_on` is given.
static inline pthread_t start_walk(void) {
    pthread_t walker = start_thread(walk);
    await(&is_walking);
    return walker;
}

static inline void check_child_beside_a_walk(void (*body)(void)) {
    pthread_t walker = start_walk();
    CHECK_EXITED(run_in_child(body), 0);
    give(&may_go_on);
    join(walker);
}
