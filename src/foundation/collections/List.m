#include "List.h"

static void free_slots(id **slots) {
    free(*slots);
}

static void clear_slots(id *slots, size_t count) {
    memset(slots, 0, count * sizeof(id));
}

void list_clear(List *list) {
    List old = *list;
    if (!old.slots) return;
    *list = (List){NULL, 0, 0, 0};
    __attribute__((cleanup(free_slots))) id *slots = old.slots;
    enum { AHEAD = 24 };
    for (size_t i = old.first, end = old.first + old.count; i < end; i++) {
        if (i + AHEAD < end) __builtin_prefetch(slots[i + AHEAD]);
        release_slot(&slots[i]);
    }
}

/// Moves a run of slots, and clears those that it leaves.
static void move_slots(id *to, id *from, size_t count) {
    if (count == 0 || to == from) return;
    memmove(to, from, count * sizeof(id));
    size_t left = MIN(count, (size_t)ABS(to - from));
    clear_slots(to > from ? from : from + count - left, left);
}

/// Leaves room for `extra` at one end. It also leaves spare room in proportion to the count, so
/// that growing at either end takes amortised constant time.
static void make_room(List *list, size_t extra, bool at_front) {
    size_t needed = list->count + extra;
    if (list->capacity == 0) {
        // Most arrays are filled once, and never grow.
        *list = (List){reallocate(NULL, needed, sizeof(id)), .capacity = needed};
    } else if (list->capacity < needed + needed / 8) {
        size_t capacity = needed + needed / 4 + 8;
        list->slots = reallocate(list->slots, capacity, sizeof(id));
        clear_slots(list->slots + list->capacity, capacity - list->capacity);
        list->capacity = capacity;
    }
    size_t half_of_spare = (list->capacity - needed) / 2;
    size_t first = at_front ? extra + half_of_spare : MIN(list->first, half_of_spare);
    move_slots(list->slots + first, list->slots + list->first, list->count);
    list->first = first;
}

id *list_open_gap(List *list, size_t index, size_t count) {
    size_t after = list->count - index;
    bool moves_front = index < after;
    size_t room = moves_front ? list->first : list->capacity - list->first - list->count;
    if (room < count) make_room(list, count, moves_front);
    id *objects = list_objects(list);
    list->count += count;
    if (moves_front) {
        move_slots(objects - count, objects, index);
        list->first -= count;
    } else {
        move_slots(objects + index + count, objects + index, after);
    }
    return list_objects(list) + index;
}

void list_close_gap(List *list, size_t index, size_t count) {
    id *objects = list_objects(list);
    size_t after = list->count - index - count;
    clear_slots(objects + index, count);
    list->count -= count;
    if (index < after) {
        move_slots(objects + count, objects, index);
        list->first += count;
    } else {
        move_slots(objects + index, objects + index + count, after);
    }
}

void list_move(List *to, size_t index, List *from, NSRange range) {
    memcpy(list_open_gap(to, index, range.length), list_objects(from) + range.location,
           range.length * sizeof(id));
    list_close_gap(from, range.location, range.length);
}

void list_append_objects(List *list, const id *objects, size_t count) {
    if (count == 0) return;
    id *gap = list_open_gap(list, list->count, count);
    for (size_t i = 0; i < count; i++) gap[i] = objc_retain(objects[i]);
}

void list_append_all(List *list, id<NSFastEnumeration> collection) {
    enum { BATCH = 64 };
    NSFastEnumerationState state = {0};
    id batch[BATCH];
    for (NSUInteger count;
         (count = [collection countByEnumeratingWithState:&state objects:batch count:BATCH]);) {
        list_append_objects(list, state.itemsPtr, count);
    }
}

void list_append_arguments(List *list, id first, va_list arguments) {
    for (id object = first; object; object = va_arg(arguments, id)) list_append(list, object);
}

#pragma mark Sorting

// qsort_r will not do: it promises no stability, and an exception must be able to pass.

/// Sorts into `to`. Both runs hold the same objects on entry.
static void merge_sort(id *to, id *from, size_t count, NSComparator comparator) {
    if (count < 2) return;
    size_t half = count / 2;
    merge_sort(from, to, half, comparator);
    merge_sort(from + half, to + half, count - half, comparator);
    id *left = from, *middle = from + half, *right = middle, *end = from + count;
    // This one comparison makes sorted input take linear time.
    if (half < 4 || comparator(middle[-1], middle[0]) > 0) {
        while (left < middle && right < end) {
            *to++ = comparator(*left, *right) > 0 ? *right++ : *left++;
        }
    }
    while (left < middle) *to++ = *left++;
    while (right < end) *to++ = *right++;
}

void list_sort(List *list, NSComparator comparator) {
    size_t count = list->count, size = count * sizeof(id);
    if (count < 2) return;
    __attribute__((cleanup(free_slots))) id *work = reallocate(NULL, 2, size);
    memcpy(work, list_objects(list), size);
    memcpy(work + count, work, size);
    merge_sort(work, work + count, count, comparator);
    memcpy(list_objects(list), work, size);
    explicit_bzero(work, 2 * size);
}
