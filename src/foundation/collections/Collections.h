// What arrays, dictionaries and sets share.
#pragma once

#include "Support.h"

#pragma GCC visibility push(hidden)

/// An autoreleased enumerator that gives what `next` returns, which must stay nil once it is nil.
NSEnumerator *enumerator_with_block(id (^next)(void));

/// Fast enumeration for a subclass, by way of the enumerator that `selector` returns.
NSUInteger enumerate_by_selector(id collection, SEL selector, NSFastEnumerationState *state,
                                 id *buffer, NSUInteger capacity);

/// The contents on one line, in the syntax of an old-style property list.
NSString *describe_collection(id collection);

/// Count the collections that this thread is comparing or asking for keys. The first raises an
/// exception if one more could overflow the stack.
unsigned *begin_comparison(id self, SEL _cmd);
static inline void end_comparison(unsigned **depth) {
    --**depth;
}

#pragma GCC visibility pop

/// For a scope that compares elements, which may be collections in their turn.
#define GUARD_NESTING \
    __attribute__((cleanup(end_comparison), unused)) unsigned *depth = begin_comparison(self, _cmd)

/// For a loop that runs the program's code between one element and the next.
static inline void require_unchanged(id collection, unsigned long now, unsigned long at_start) {
    if (now != at_start) objc_enumerationMutation(collection);
}

/// Checks an initialiser's C array. `role` is "object" or "key".
static inline void require_objects(id self, SEL _cmd, const id *objects, NSUInteger count,
                                   const char *role) {
    if (count > 0 && !objects) FAIL_TO_INITIALIZE("the pointer to the %ss is NULL", role);
    for (NSUInteger index = 0; index < count; index++) {
        if (!objects[index]) FAIL_TO_INITIALIZE("the %s at index %lu is nil", role, index);
    }
}
