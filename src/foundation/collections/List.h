// The contents of an array, apart from any object.
#pragma once

#include "Collections.h"

#pragma GCC visibility push(hidden)

/// Objects in a row, each retained, with room to grow at either end. All zeros is an empty list.
/// Spare slots hold nil, so that a search of the heap takes no stale pointer for a reference.
typedef struct {
    id *slots;
    size_t first, count, capacity;
} List;

static inline id *list_objects(const List *list) {
    return list->slots ? list->slots + list->first : NULL;
}

/// Empties the list, and only then releases the objects, whose deaths may lead back to it.
void list_clear(List *list);

/// Declares a list that is cleared with its scope, even by an exception.
#define LOCAL_LIST(name) __attribute__((cleanup(list_clear))) List name = {NULL, 0, 0, 0}

static inline void list_swap(List *left, List *right) {
    List held = *left;
    *left = *right;
    *right = held;
}

/// Makes `count` slots at `index`, which the caller must fill with references that it owns.
id *list_open_gap(List *list, size_t index, size_t count);
/// Drops slots whose references the caller has taken.
void list_close_gap(List *list, size_t index, size_t count);

/// Removes an object, and gives the caller its reference.
static inline id list_take(List *list, size_t index) {
    id *slot = &list->slots[list->first + index], object = *slot;
    if (index + 1 == list->count) {
        *slot = nil;
        list->count--;
    } else {
        list_close_gap(list, index, 1);
    }
    return object;
}

/// Moves the references in a range that is not empty to `index` in another list.
void list_move(List *to, size_t index, List *from, NSRange range);

/// Takes over the caller's reference.
static inline void list_append_retained(List *list, id object) {
    bool has_room = list->first + list->count < list->capacity;
    *(has_room ? &list->slots[list->first + list->count++] : list_open_gap(list, list->count, 1)) =
        object;
}

static inline void list_append(List *list, id object) {
    list_append_retained(list, objc_retain(object));
}

/// The objects must lie outside the list.
void list_append_objects(List *list, const id *objects, size_t count);
void list_append_all(List *list, id<NSFastEnumeration> collection);
/// Appends `first` and the arguments after it, up to a nil.
void list_append_arguments(List *list, id first, va_list arguments);

/// Declares a list of a variadic method's objects.
#define LIST_OF_ARGUMENTS(name, first)                  \
    LOCAL_LIST(name);                                   \
    va_list name##_rest;                                \
    va_start(name##_rest, first);                       \
    list_append_arguments(&name, first, name##_rest);   \
    va_end(name##_rest)

/// A stable sort. If the comparator raises an exception, the list is as it was.
void list_sort(List *list, NSComparator comparator);

#pragma GCC visibility pop
