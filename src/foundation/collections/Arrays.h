// What the other classes know of arrays.
#pragma once

#include "List.h"

#include <objc/message.h>

@interface NSArray () {
  @package
    List _list;
    unsigned long _mutations;
    /// False for a subclass, which may keep its objects elsewhere and must be asked for them.
    bool _isPlain;
}
@end

#pragma GCC visibility push(hidden)

/// An autoreleased NSArray that takes the list's contents.
NSArray *array_from_list(List *list);

/// Moves the list's objects into the range, and leaves it with references for the caller to clear.
void replace_range(NSMutableArray *array, NSRange range, List *incoming);

#pragma GCC visibility pop

static inline NSUInteger count_of(NSArray *array) {
    return array && array->_isPlain ? array->_list.count : [array count];
}

static inline id object_at(NSArray *array, NSUInteger index) {
    const List *list = &array->_list;
    return array->_isPlain && index < list->count ? list->slots[list->first + index]
                                                  : [array objectAtIndex:index];
}

/// Direct access for a loop that runs the program's code, which may change the array.
typedef struct {
    /// NULL for a subclass.
    const id *objects;
    const unsigned long *mutations;
    unsigned long at_start;
} Walk;

static inline Walk start_walk(NSArray *array) {
    const id *objects = array->_isPlain ? list_objects(&array->_list) : NULL;
    return (Walk){objects, &array->_mutations, array->_mutations};
}

/// Whether `objects` can still be read.
static inline bool is_in_place(const Walk *walk) {
    return __builtin_expect(walk->objects && *walk->mutations == walk->at_start, true);
}

static inline void require_index(id self, SEL _cmd, NSUInteger index, NSUInteger count) {
    if (index >= count) FAIL_RANGE("index %lu is beyond the count %lu", index, count);
}

/// Declares a comparator that sends the selector.
#define COMPARATOR_SENDING(name, selector)                                                        \
    NSComparator name = ^(id left, id right) {                                                    \
        return ((NSComparisonResult(*)(id, SEL, id))(void *)objc_msgSend)(left, selector, right); \
    }
