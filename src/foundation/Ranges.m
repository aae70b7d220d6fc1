#include "Ranges.h"

bool ranges_contain_all(const Ranges *ranges, const Ranges *other) {
    for (size_t i = 0; i < other->count; i++) {
        if (!ranges_contain(ranges, other->all[i])) return false;
    }
    return true;
}

bool ranges_equal(const Ranges *left, const Ranges *right) {
    return left->count == right->count &&
           (left->count == 0 || memcmp(left->all, right->all, left->count * sizeof(NSRange)) == 0);
}

/// Puts `count` ranges in the place of those from `start` to before `end`.
static void splice(Ranges *ranges, size_t start, size_t end, const NSRange *added, size_t count) {
    size_t tail = ranges->count - end, needed = start + count + tail;
    if (needed > ranges->capacity) {
        ranges->capacity = MAX(needed, 2 * ranges->capacity + 1);
        ranges->all = reallocate(ranges->all, ranges->capacity, sizeof(NSRange));
    }
    for (size_t i = start; i < end; i++) ranges->total -= ranges->all[i].length;
    if (tail > 0 && start + count != end) {
        memmove(ranges->all + start + count, ranges->all + end, tail * sizeof(NSRange));
    }
    for (size_t i = 0; i < count; i++) ranges->total += (ranges->all[start + i] = added[i]).length;
    ranges->count = needed;
}

void ranges_add(Ranges *ranges, NSRange range) {
    if (range.length == 0) return;
    size_t start = ranges->count;
    // Most sets are filled in order.
    if (start > 0 && range.location <= NSMaxRange(ranges->all[start - 1])) {
        bool joins_last = range.location >= ranges->all[start - 1].location;
        start = joins_last ? start - 1 : ranges_find(ranges, range.location - (range.location > 0));
    }
    size_t end = start;
    for (; end < ranges->count && ranges->all[end].location <= NSMaxRange(range); end++) {
        range = NSUnionRange(range, ranges->all[end]);
    }
    splice(ranges, start, end, &range, 1);
}

void ranges_remove(Ranges *ranges, NSRange range) {
    size_t start = ranges_find(ranges, range.location), end = start, kept_count = 0;
    while (end < ranges->count && ranges->all[end].location < NSMaxRange(range)) end++;
    if (range.length == 0 || start == end) return;
    NSUInteger low = ranges->all[start].location, high = NSMaxRange(ranges->all[end - 1]);
    NSRange kept[2];
    if (low < range.location) kept[kept_count++] = NSMakeRange(low, range.location - low);
    if (high > NSMaxRange(range)) {
        kept[kept_count++] = NSMakeRange(NSMaxRange(range), high - NSMaxRange(range));
    }
    splice(ranges, start, end, kept, kept_count);
}

void ranges_copy(Ranges *empty, const Ranges *source) {
    if (source->count == 0) return;
    *empty = *source;
    empty->all = reallocate(NULL, empty->capacity = source->count, sizeof(NSRange));
    memcpy(empty->all, source->all, source->count * sizeof(NSRange));
}

/// The starts and ends of the ranges, in order. After an odd count of them, a number is inside.
static inline NSUInteger edge_at(const Ranges *ranges, size_t index) {
    if (index == 2 * ranges->count) return NSUIntegerMax;
    return index % 2 ? NSMaxRange(ranges->all[index / 2]) : ranges->all[index / 2].location;
}

void ranges_combine(Ranges *ranges, const Ranges *other, Combination how) {
    // Indexed by whether a number is in the first set, plus two if it is in the second.
    static const bool keeps[][4] = {[COMBINE_UNION] = {0, 1, 1, 1},
                                    [COMBINE_INTERSECTION] = {0, 0, 0, 1},
                                    [COMBINE_DIFFERENCE] = {0, 1, 0, 0},
                                    [COMBINE_EITHER] = {0, 1, 1, 0}};
    Ranges result = {.capacity = ranges->count + other->count + 1};
    result.all = reallocate(NULL, result.capacity, sizeof(NSRange));
    bool was_kept = false;
    for (size_t i = 0, j = 0, start = 0;;) {
        NSUInteger mine = edge_at(ranges, i), theirs = edge_at(other, j), edge = MIN(mine, theirs);
        if (edge == NSUIntegerMax) break;
        i += mine == edge;
        j += theirs == edge;
        if (keeps[how][i % 2 + j % 2 * 2] == was_kept) continue;
        if (was_kept) {
            result.total += (result.all[result.count++] = NSMakeRange(start, edge - start)).length;
        }
        was_kept = !was_kept;
        start = edge;
    }
    free(ranges->all);
    *ranges = result;
}
