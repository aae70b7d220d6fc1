// Releasing the head of a very deep structure frees all of it before the release returns, on a
// small stack too. Structures of ordinary depth die in the usual nested order.
#include "pool_page.h"
#include "racing.h"
#include <arcrt.h>

static char key;
static long length;

static id by_ivar(id next) {
    id node = new_probe();
    PROBE(node)->held = next;
    return node;
}

static id by_association(id next) {
    id node = new_probe();
    hand_to(node, &key, next);
    return node;
}

static void release_number(id self) { objc_release((id)PROBE(self)->number); }

// A tree with one long spine. Each node has a weak variable to clear, and a branch on either side.
static id with_branches(id next) {
    static id weak;
    static bool is_left;
    id branch = by_ivar(new_probe());
    is_left = !is_left;
    id node = new_probe_that(release_number, (long)(is_left ? next : branch));
    PROBE(node)->held = is_left ? branch : next;
    objc_storeWeak(&weak, node);
    return node;
}

static void release_through_a_pool(id self) {
    void *pool = objc_autoreleasePoolPush();
    objc_autorelease((id)PROBE(self)->number);
    objc_autoreleasePoolPop(pool);
}

static id by_pool(id next) { return new_probe_that(release_through_a_pool, (long)next); }

static void release_from_a_large_frame(id self) {
    volatile char frame[8192];
    frame[0] = frame[sizeof frame - 1] = 1;
    release_number(self);
    CHECK(frame[0]);
}

static id by_large_frame(id next) { return new_probe_that(release_from_a_large_frame, (long)next); }

static id with_own_release(id next) {
    id node = by_ivar(next);
    object_setClass(node, (Class)objc_getClass("Own"));
    return node;
}

static void destroy_c_node(id self) {
    record_death(&PROBE(self)->pulse);
    objc_storeStrong(&PROBE(self)->held, nil);
}

static id of_a_c_class(id next) {
    id node = enrol(arcrt_new((Class)objc_getClass("CNode")));
    PROBE(node)->held = next;
    return node;
}

static void build_and_release(id (*link)(id), long count) {
    id head = nil;
    for (long i = 0; i < count; i++) head = link(head);
    CHECK(objects_alive() >= count);
    objc_release(head);
    CHECK_ALIVE(0);
}

static void each_shape(void) {
    build_and_release(by_ivar, length);
    id (*const links[])(id) = {by_association, with_branches, by_pool, by_large_frame,
                               with_own_release, of_a_c_class};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        build_and_release(links[i], length / 20);
}

static void expect_the_rest_to_die_inside(id self) {
    release_number(self);
    CHECK_ALIVE(0);
}

static id strictly_nested(id next) {
    return new_probe_that(expect_the_rest_to_die_inside, (long)next);
}

static void on_a_small_stack(void) {
    build_and_release(strictly_nested, 100);
    each_shape();
    build_and_release(strictly_nested, 100);
}

int main(void) {
    overriding("Own", "release", AS_IMP(probe_release));
    arcrt_class_create("CNode", sizeof(Probe), destroy_c_node);
    length = scaled(1000000);
    build_and_release(strictly_nested, 3000);
    // The main stack holds more frames than ThreadSanitizer can track.
    if (!test_mode_is("tsan")) each_shape();
    join(start_thread_with_stack(on_a_small_stack, 256 << 10));
}
