// glibc leaves its list of images locked in the child if another thread was walking it, so the
// queries about images must not need that list.
// with: ../support/tracked.m
// skip: asan tsan checked (they walk the list themselves)
#include "racing.h"
#include "tracked.h"
#include <link.h>
#include <semaphore.h>

static sem_t is_walking, may_go_on;

static int linger(struct dl_phdr_info *image, size_t size, void *context) {
    (void)image, (void)size, (void)context;
    sem_post(&is_walking);
    sem_wait(&may_go_on);
    return 1;
}

static void walk(void) { dl_iterate_phdr(linger, NULL); }

static void in_the_child(void) {
    alarm(20);
    const char *path = class_getImageName([Tracked class]);
    CHECK_CONTAINS(path, "image_queries");
    CHECK(objc_copyImageNames(NULL) && objc_copyClassNamesForImage(path, NULL));
}

int main(void) {
    sem_init(&is_walking, 0, 0);
    sem_init(&may_go_on, 0, 0);
    pthread_t walker = start_thread(walk);
    sem_wait(&is_walking);
    CHECK_EXITED(run_in_child(in_the_child), 0);
    sem_post(&may_go_on);
    join(walker);
}
