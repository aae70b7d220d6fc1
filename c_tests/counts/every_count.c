// Each way of retaining and releasing keeps an exact count, through the side table and back, both
// before and after the process gains a second thread.
#include "isa_fields.h"
#include "racing.h"

enum { HIGHEST = 700 };

static id weak;

static id try_retain(id object) { return _objc_rootTryRetain(object) ? object : nil; }
static id load_weak(id object UNUSED) { return objc_loadWeakRetained(&weak); }
static id send_retain(id object) { return SEND(id, object, "retain"); }
static void send_release(id object) { SEND(void, object, "release"); }
static void store_nil(id object) { objc_storeStrong(&object, nil); }

static void release_then_dealloc(id object) {
    if (_objc_rootReleaseWasZero(object)) SEND(void, object, "dealloc");
}

static void release_then_dealloc_np(id object) {
    if (objc_release_fast_no_destroy_np(object)) SEND(void, object, "dealloc");
}

static const struct {
    id (*retain)(id);
    void (*release)(id);
} ways[] = {
    {objc_retain, objc_release},
    {_objc_rootRetain, _objc_rootRelease},
    {objc_retain_fast_np, objc_release_fast_np},
    {send_retain, send_release},
    {try_retain, release_then_dealloc},
    {objc_retainAutoreleasedReturnValue, release_then_dealloc_np},
    {load_weak, store_nil},
};

static void check_count(id object, long count) {
    CHECK_EQ(count_of(object), count);
    CHECK_EQ(object_getRetainCount_np(object), count);
    CHECK_EQ(objc_isUniquelyReferenced(object), count == 1);
    CHECK(!_objc_rootIsDeallocating(object));
    CHECK_PTR_EQ(object_getClass(object), probe_class());
}

static void climb_and_descend(id (*create)(void)) {
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
        id object = create();
        if (ways[way].retain == load_weak) objc_initWeak(&weak, object);
        for (long count = 1; count < HIGHEST; count++) {
            check_count(object, count);
            CHECK_PTR_EQ(ways[way].retain(object), object);
        }
        for (long count = HIGHEST; count > 0; count--) {
            CHECK_ALIVE(1);
            check_count(object, count);
            ways[way].release(object);
        }
        CHECK_ALIVE(0);
        CHECK(!weak);
    }
}

static void both_kinds(void) {
    climb_and_descend(new_probe);
    climb_and_descend(new_raw_probe);
}

int main(void) {
    both_kinds();
    on_another_thread(both_kinds);
}
