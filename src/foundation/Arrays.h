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

#pragma GCC visibility pop

static inline NSUInteger count_of(NSArray *array) {
    return array && array->_isPlain ? array->_list.count : [array count];
}

/// For a subclass it is empty, so that `object_in` always asks.
static inline const List *list_if_plain(NSArray *array) {
    static const List empty;
    return array->_isPlain ? &array->_list : &empty;
}

static inline id object_in(NSArray *array, const List *list, NSUInteger index) {
    bool is_listed = __builtin_expect(index < list->count, true);
    return is_listed ? list->slots[list->first + index] : [array objectAtIndex:index];
}

static inline id object_at(NSArray *array, NSUInteger index) {
    return object_in(array, list_if_plain(array), index);
}

static inline void require_index(id self, SEL _cmd, NSUInteger index, NSUInteger count) {
    if (index >= count) FAIL_RANGE("index %lu is beyond the count %lu", index, count);
}

/// Declares a comparator that sends the selector.
#define COMPARATOR_SENDING(name, selector)                                                        \
    NSComparator name = ^(id left, id right) {                                                    \
        return ((NSComparisonResult(*)(id, SEL, id))(void *)objc_msgSend)(left, selector, right); \
    }
