// Threads that share an object never lose a retain or a release, and exactly one of them frees it.
#include "isa_fields.h"
#include "racing.h"

enum { THREADS = 4, SHARED = 2000 };

static id object, weak, objects[SHARED];
static Class twin;
static long each;

// Bursts of this size cross between the isa and the side table all the time.
static void swing(int index) {
    for (long round = scaled(400); round > 0; round--) {
        retain_times(object, 90 + 30 * index);
        release_times(object, 90 + 30 * index);
    }
}

static void swing_or_change_the_word(int index) {
    if (index) return swing(index);
    for (long round = scaled(10000); round > 0; round--) {
        object_setClass(object, round % 2 ? probe_class() : twin);
        CHECK_PTR_EQ(weak_target(&weak), object);
    }
}

static void climb(int index UNUSED) { retain_times(object, each); }
static void descend(int index UNUSED) { release_times(object, each); }

// Each thread writes its own byte, which the dealloc on whichever thread comes last must see.
static void sign_and_release(int index) {
    for (int i = 0; i < SHARED; i++) {
        ((char *)&PROBE(objects[i])->number)[index] = 1;
        objc_release(objects[i]);
    }
}

static void check_signatures(id self) { CHECK_EQ(PROBE(self)->number, 0x01010101); }

int main(void) {
    twin = subclass(probe_class(), "Twin");
    object = new_probe();
    race(THREADS, swing);
    CHECK_EQ(count_of(object), 1);
    objc_initWeak(&weak, object);
    race(THREADS, swing_or_change_the_word);
    CHECK_EQ(count_of(object), 1);
    CHECK_PTR_EQ(object_getClass(object), probe_class());

    // In all, more than 2^22.
    each = scaled(1100000);
    race(THREADS, climb);
    CHECK_EQ(count_of(object), 1 + THREADS * each);
    CHECK_PTR_EQ(weak_target(&weak), object);
    race(THREADS, descend);
    CHECK_EQ(count_of(object), 1);
    objc_release(object);
    CHECK_ALIVE(0);
    CHECK(!weak);

    for (int i = 0; i < SHARED; i++) {
        objects[i] = new_probe_that(check_signatures, 0);
        retain_times(objects[i], THREADS - 1);
    }
    race(THREADS, sign_and_release);
    CHECK_ALIVE(0);
}
