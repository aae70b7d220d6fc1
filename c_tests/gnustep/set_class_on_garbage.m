// Base makes strings in stack memory by calling object_setClass on whatever is there.
// library: parts/foundation.m
#include "parts/foundation.h"
#include "parts/isa.h"
#include "test.h"

#include <alloca.h>
#include <objc/objc-internal.h>

// Under valgrind, this shows that no decision depends on the old word.
static void on_uninitialised_memory(Class class) {
    id instance = alloca(64);
    object_setClass(instance, class);
    CHECK_PTR_EQ(object_getClass(instance), class);
}

int main(void) {
    Class class = objc_getClass("MockPointerArray");
    id live = [MockObject new];
    const uintptr_t unmapped = 0x1230, magic = objc_debug_isa_magic_value;
    const uintptr_t words[] = {
        0, 1, 7, unmapped, unmapped | 1, UINTPTR_MAX, UINTPTR_MAX - 1, first_word(live),
        magic | unmapped, magic | unmapped | 6 | ~(objc_debug_isa_magic_mask | objc_debug_isa_class_mask),
    };
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        CHECK_PTR_EQ(mock_class_of_stack_instance(class, words[i]), class);

    uintptr_t word = 1;
    for (int i = 0; i < 10000; i++) {
        word = word * 6364136223846793005u + 1442695040888963407u;
        CHECK_PTR_EQ(mock_class_of_stack_instance(class, word), class);
    }
    on_uninitialised_memory(class);
    [live release];
}
