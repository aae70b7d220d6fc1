// Keeps the comparison of collections within collections from overflowing the stack.
#include "Collections.h"

#include <pthread.h>

/// Finding the stack's end is slow, and only a deep nest needs it.
enum { UNCHECKED_DEPTH = 32 };
/// Room for one more level, and then for raising the exception.
enum { RESERVE = 32 << 10 };

static __thread unsigned comparisons;
static __thread void *stack_end;

static bool is_near_stack_end(void) {
    pthread_attr_t attributes;
    if (!stack_end && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        size_t size;
        pthread_attr_getstack(&attributes, &stack_end, &size);
        pthread_attr_destroy(&attributes);
    }
    // On another stack, such as a coroutine's, the difference is huge.
    return (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack_end < RESERVE;
}

unsigned *begin_comparison(id self, SEL _cmd) {
    if (comparisons >= UNCHECKED_DEPTH && is_near_stack_end()) {
        FAIL("the collections contain themselves, or are nested too deeply for this stack");
    }
    comparisons++;
    return &comparisons;
}
