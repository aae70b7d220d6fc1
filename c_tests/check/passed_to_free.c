// An object that the program passes to free is not alive, though its record and its isa may remain.
// checks: own
#include "parts/gallery.h"
#include "racing.h"
#include <arcrt.h>

enum { MANY = 3000, KEPT = 200, MAPPED_BYTES = 40 << 20 };

static Class class;
static id objects[MANY], kept[KEPT];

static void check_alive(long count) {
    CHECK_EQ(arcrt_count_live_objects(class), count);
    CHECK_EQ(arcrt_count_live_objects(Nil), count);
}

static void free_one(int index) {
    free((void *)objects[index]);
    objects[index] = nil;
}

static void one_by_one(void) {
    for (int i = 0; i < MANY; i++) objects[0] = class_createInstance(class, i % 5 * 40), free_one(0);
    check_alive(0);
}

static void free_all_with_stride(int stride, size_t extra) {
    for (int i = 0; i < MANY; i++) objects[i] = class_createInstance(class, extra);
    for (int i = 0; i < MANY; i++) free_one(i * stride % MANY);
    check_alive(0);
    // These take some of the same memory.
    for (int i = 0; i < KEPT; i++) kept[i] = class_createInstance(class, extra);
    check_alive(KEPT);
    for (int i = 0; i < KEPT; i++) objc_storeStrong(&kept[i], nil);
}

static void in_any_order(void) {
    const int strides[] = {1, MANY - 1, 773};
    for (int i = 0; i < 9; i++) free_all_with_stride(strides[i % 3], i / 3 * 150);
}


static void survivors_beside_free_chunks(void) {
    for (int i = 0; i < MANY; i++) objects[i] = class_createInstance(class, 150 + i % 7 * 100);
    for (int i = 0; i < MANY; i++) {
        if (i % 3) free_one(i);
    }
    check_alive(MANY / 3);
}

// Too large for glibc's cache, so each merges with the one before.
static void only_a_few(void) {
    for (int i = 0; i < 5; i++) objects[i] = class_createInstance(class, 2000);
    for (int i = 1; i < 4; i++) free_one(i);
    check_alive(2);
}

static void between_free_buffers(void) {
    void *volatile buffers[40];
    for (int i = 0; i < 40; i++) buffers[i] = malloc(2000), objects[i] = class_createInstance(class, 2000);
    int between = 1;
    while (between < 39 && (char *)buffers[between + 1] - (char *)buffers[between] > 4100) between++;
    CHECK(between < 39);
    for (int i = 0; i < 40; i++) free(buffers[i]);
    free_one(between);
    check_alive(39);
}

static Cue may_end;
static void wait_to_end(void) { await(&may_end); }

static void beside_a_thread(void) {
    pthread_t thread = start_thread(wait_to_end);
    only_a_few();
    objc_storeStrong(&objects[0], nil), objc_storeStrong(&objects[4], nil);
    in_any_order();
    give(&may_end);
    join(thread);
}

static void unmapped(void) {
    objects[0] = class_createInstance(class, MAPPED_BYTES);
    check_alive(1);
    free_one(0);
    check_alive(0);
}

// The report looks for the dead object's holder in whatever the stack points to.
static void unmapped_before_a_report(void) {
    id volatile stale = class_createInstance(class, MAPPED_BYTES), dead = arcrt_new(class);
    objc_release(dead);
    free((void *)stale);
    objc_retain(dead);
    CHECK(stale);
}

int main(int argc, char **argv) {
    class = arcrt_class_create("Freed", 16, NULL);
    PLAY_IF_NAMED(one_by_one);
    PLAY_IF_NAMED(in_any_order);
    PLAY_IF_NAMED(beside_a_thread);
    PLAY_IF_NAMED(between_free_buffers);
    PLAY_IF_NAMED(survivors_beside_free_chunks);
    PLAY_IF_NAMED(only_a_few);
    PLAY_IF_NAMED(unmapped);
    PLAY_IF_NAMED(unmapped_before_a_report);

    const char *correct[] = {"one_by_one", "in_any_order", "beside_a_thread", "between_free_buffers",
                             "survivors_beside_free_chunks", "only_a_few", "unmapped"};
    for (size_t i = 0; i < sizeof correct / sizeof *correct; i++) {
        for (int has_quarantine = 0; has_quarantine < 2; has_quarantine++) {
            Outcome outcome = run_self(correct[i], has_quarantine ? "ARCRT_CHECK=all" : "ARCRT_CHECK=leaks", NULL);
            CHECK_MSG(!*outcome.err, "%s:\n%s", correct[i], outcome.err);
            CHECK_EXITED(outcome, 0);
        }
    }
    CHECK_EXITED(run_self("unmapped_before_a_report", "ARCRT_CHECK=all", NULL), 23);
}
