// glibc leaves its list of images locked in the child if another thread was walking it, so the
// queries about images must not need that list.
// with: ../support/tracked.m
// skip: asan tsan (they walk the list themselves)
#include "beside_a_walk.h"
#include "tracked.h"

static void in_the_child(void) {
    alarm(20);
    const char *path = class_getImageName([Tracked class]);
    CHECK_CONTAINS(path, "image_queries");
    CHECK(objc_copyImageNames(NULL) && objc_copyClassNamesForImage(path, NULL));
}

int main(void) { check_child_beside_a_walk(in_the_child); }
