// A look-up of NSCopyObject that the runtime never sees, as from dlsym or a C library opened later.
// library: parts/foundation_separate_code.m
#include "parts/habits.h"

#include <dlfcn.h>

static id copy_by_name(id object) {
    id (*function)(id, size_t, void *) = dlsym(RTLD_DEFAULT, "NSCopyObject");
    return function(object, 0, NULL);
}

int main(void) { check_copy_starts_afresh(copy_by_name); }
