// Sets of referrers and the tables of objects grow to any size, and shrink again. At a million
// entries, a cost that grew with the size would run into the time limit.
#include "heap.h"
#include "probe.h"
#include "racing.h"

enum { MOST = 1000000 };

static id variables[MOST], objects[MOST / 5];

// Destroys every `stride`th variable, in an order that is neither first to last nor the reverse.
static void refer_to_one(long count, long stride) {
    id object = new_probe();
    for (long i = 0; i < count; i++) objc_initWeak(&variables[i], object);
    for (long step = 0; step < count; step++) {
        long i = step % 2 ? count - 1 - step / 2 : step / 2;
        if (i % stride == 0) objc_destroyWeak(&variables[i]);
        else CHECK_PTR_EQ(weak_target(&variables[i]), object);
    }
    objc_release(object);
    for (long i = 0; i < count; i++) CHECK_PTR_EQ(variables[i], i % stride ? nil : object);
}

static void set_shrinks_while_its_object_lives(long count) {
    long before = heap_in_use();
    id object = new_probe();
    for (long i = 0; i < count; i++) objc_initWeak(&variables[i], object);
    for (long i = 1; i < count; i++) objc_destroyWeak(&variables[i]);
    CHECK_HEAP_GROWTH(before, 256);
    objc_release(object);
    CHECK(!variables[0]);
}

static void refer_to_many(long count) {
    for (long i = 0; i < count; i++) objc_initWeak(&variables[i], objects[i] = new_probe());
    for (long i = 0; i < count; i++) {
        if (i % 1000) objc_release(objects[i]);
    }
    // The survivors are still found after the tables have shrunk around them.
    for (long i = 0; i < count; i++) CHECK_PTR_EQ(variables[i], i % 1000 ? nil : objects[i]);
    for (long i = 0; i < count; i += 1000) {
        objc_release(objects[i]);
        CHECK(!variables[i]);
    }
}

int main(void) {
    for (long count = 1; count <= 40; count++) {
        for (long stride = 1; stride <= 3; stride++) refer_to_one(count, stride);
    }
    long before = heap_in_use();
    refer_to_one(scaled(MOST), 3);
    set_shrinks_while_its_object_lives(scaled(MOST / 10));
    refer_to_many(scaled(MOST / 5));
    CHECK_ALIVE(0);
    CHECK_HEAP_GROWTH(before, 1024);
}
