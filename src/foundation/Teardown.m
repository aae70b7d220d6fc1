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

static inline id take(id *slot) {
    id object = *slot;
    *slot = nil;
    return object;
}

static void put_off(Teardown *teardown, id object) {
    if (teardown->count == teardown->capacity) {
        teardown->capacity = 2 * teardown->capacity ?: 16;
        teardown->waiting = base_reallocate(teardown->waiting, teardown->capacity, sizeof(id));
    }
    teardown->waiting[teardown->count++] = object;
}

static void catch_up(Teardown *teardown) {
    while (teardown->count > 0) objc_release(take(&teardown->waiting[--teardown->count]));
    free(teardown->waiting);
    teardown->waiting = NULL;
    teardown->capacity = 0;
}

static void leave(Teardown **teardown) {
    (*teardown)->depth--;
}

void release_elements(id *slots, size_t count) {
    if (this_thread.depth == MAX_DEPTH) {
        for (size_t i = count; i-- > 0;) put_off(&this_thread, take(&slots[i]));
        return;
    }
    // An exception may pass through a dealloc.
    __attribute__((cleanup(leave))) Teardown *teardown = &this_thread;
    teardown->depth++;
    for (size_t i = 0; i < count; i++) objc_release(take(&slots[i]));
    if (teardown->waiting && teardown->depth == 1) catch_up(teardown);
}
