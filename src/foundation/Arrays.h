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

static inline void require_index(id self, SEL _cmd, NSUInteger index, NSUInteger count) {
    if (index >= count) FAIL_RANGE("index %lu is beyond the count %lu", index, count);
}

/// Declares a comparator that sends the selector.
#define COMPARATOR_SENDING(name, selector)                                                     \
    NSComparator name = ^(id left, id right) {                                                 \
        return ((NSComparisonResult(*)(id, SEL, id))(void *)objc_msgSend)(left, selector, right); \
    }
