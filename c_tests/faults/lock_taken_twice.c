// A lone thread that comes back to a lock that it holds stops with a report, and does not share the
// table with itself. Here the way back is a malloc that calls the runtime.
// skip: asan tsan valgrind checked (they replace malloc)
// skip: debug (its own assertion comes first)
#include "probe.h"

void *__libc_malloc(size_t);

static volatile bool comes_back;

void *malloc(size_t size) {
    if (comes_back) comes_back = false, _objc_flush_caches(Nil);
    return __libc_malloc(size);
}

static void flush_inside_a_flush(void) {
    comes_back = true;
    _objc_flush_caches(Nil);
}

int main(void) {
    objc_release(new_probe());
    CHECK_FATAL(flush_inside_a_flush, "a lock of the runtime that it holds itself", "signal handler");
}
