// A variable that starts as NSCopyObject follows the redirection, unless the program has changed it.
// library: parts/foundation.m
#include "parts/habits.h"

typedef id (*Copier)(id, size_t, void *);

static volatile Copier untouched = NSCopyObject, changed = NSCopyObject;

static id share(id object, size_t extra_bytes, void *zone) {
    return (void)extra_bytes, (void)zone, object;
}

// Runs before any constructor, and so before the runtime sees Base.
static void change(void) { changed = share; }
__attribute__((used, section(".preinit_array"))) static void (*run_first)(void) = change;

static id copy_through_variable(id object) { return untouched(object, 0, NULL); }

int main(void) {
    check_copy_starts_afresh(copy_through_variable);
    CHECK(changed == share);
}
