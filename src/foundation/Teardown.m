// Freeing nested collections in bounded stack.
#include "Collections.h"

/// Up to this depth, an element dies inside its collection's `dealloc`, as it does in Foundation.
enum { MAX_DEPTH = 100 };

typedef struct {
    unsigned depth;
    /// References whose release has been put off.
    id *waiting;
    size_t count, capacity;
} Teardown;

static __thread Teardown this_thread __attribute__((tls_model("initial-exec")));

static void put_off(Teardown *teardown, id object) {
    if (teardown->count == teardown->capacity) {
        teardown->capacity = 2 * teardown->capacity ?: 16;
        teardown->waiting = base_reallocate(teardown->waiting, teardown->capacity, sizeof(id));
    }
    teardown->waiting[teardown->count++] = object;
}

static void catch_up(Teardown *teardown) {
    while (teardown->count > 0) {
        id object = teardown->waiting[--teardown->count];
        teardown->waiting[teardown->count] = nil;
        objc_release(object);
    }
    free(teardown->waiting);
    teardown->waiting = NULL;
    teardown->capacity = 0;
}

static void leave(Teardown **teardown) {
    (*teardown)->depth--;
}

void release_element(id object) {
    if (_objc_isTaggedPointerOrNil(object)) return;
    if (this_thread.depth == MAX_DEPTH) {
        put_off(&this_thread, object);
        return;
    }
    // An exception may pass through a dealloc.
    __attribute__((cleanup(leave))) Teardown *teardown = &this_thread;
    teardown->depth++;
    objc_release(object);
    if (teardown->waiting && teardown->depth == 1) catch_up(teardown);
}
