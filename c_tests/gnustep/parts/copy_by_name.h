// A look-up of NSCopyObject that the runtime never sees, as from dlsym or a C library opened later.
#include "habits.h"
#include "isa.h"

#include <dlfcn.h>

static id copy_by_name(id object) {
    id (*function)(id, size_t, void *) = dlsym(RTLD_DEFAULT, "NSCopyObject");
    return function(object, 0, NULL);
}

int main(void) {
    check_copy_starts_afresh(copy_by_name);
    id ordinary = [MockObject new];
    CHECK_EQ(has_packed_isa(ordinary), !test_mode_is("raw-isa"));
    [ordinary release];
}
