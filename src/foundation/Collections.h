// What arrays, dictionaries and sets share.
#pragma once

#include <Foundation/Foundation.h>

#include "../base/Support.h"

#pragma GCC visibility push(hidden)

/// Releases the elements of a collection that is being emptied, and clears their slots. Deep in a
/// nest it puts that off until the stack has unwound, so that a nest of any depth can be freed.
void release_elements(id *slots, size_t count);

/// An autoreleased enumerator that gives what `next` returns, which must stay nil once it is nil.
NSEnumerator *enumerator_with_block(id (^next)(void));

/// Fast enumeration for a subclass, by way of the enumerator that `selector` returns.
NSUInteger enumerate_by_selector(id collection, SEL selector, NSFastEnumerationState *state,
                                 id *buffer, NSUInteger capacity);

/// The contents on one line, in the syntax of an old-style property list.
NSString *describe_collection(id collection);

#pragma GCC visibility pop

static inline bool objects_equal(id left, id right) {
    return left == right || [left isEqual:right];
}

/// For a loop that runs the program's code between one element and the next.
static inline void require_unchanged(id collection, unsigned long now, unsigned long at_start) {
    if (now != at_start) objc_enumerationMutation(collection);
}

/// `FAIL` for an initialiser, which has to give up its receiver.
#define FAIL_TO_INITIALIZE(...) ([self autorelease], FAIL(__VA_ARGS__))
