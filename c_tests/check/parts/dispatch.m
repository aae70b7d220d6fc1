// Built as libdispatch.so, so that its code is not taken for the program's own.
// uses: base
#include "registries.h"
#include <Block.h>
#include <stdlib.h>

struct Source {
    void **entry;
    long is_cancelled, rest[14];
};

Source dispatch_source_create(void) { return calloc(1, sizeof(struct Source)); }

void dispatch_source_set_event_handler(Source source, void (^handler)(void)) {
    (source->entry = calloc(4, sizeof(void *)))[2] = Block_copy(handler);
}

void dispatch_source_cancel(Source source) { source->is_cancelled = 1; }
long dispatch_source_testcancel(Source source) { return source->is_cancelled; }

void dispatch_async(Source queue, void (^work)(void)) {
    (queue->entry = calloc(8, sizeof(void *)))[3] = Block_copy(work);
}
