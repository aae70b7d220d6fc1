// A set of numbers as ranges, for index sets and character sets.
#pragma once

#include "Support.h"

#pragma GCC visibility push(hidden)

/// The ranges are in order, none is empty, and no two touch. All zeros is an empty set.
/// No range given to these functions may reach past NSNotFound.
typedef struct {
    NSRange *all;
    size_t count, capacity;
    /// The sum of their lengths.
    size_t total;
} Ranges;

static inline void ranges_clear(Ranges *ranges) {
    free(ranges->all);
    *ranges = (Ranges){0};
}

#define LOCAL_RANGES(name) __attribute__((cleanup(ranges_clear))) Ranges name = {0}

/// The place of the first range that holds the number or lies above it, or the count.
static inline size_t ranges_find(const Ranges *ranges, NSUInteger number) {
    if (ranges->count == 0) return 0;
    // Ends at the last range that starts at or below the number, or else at the first.
    const NSRange *range = ranges->all;
    for (size_t left = ranges->count; left > 1; left -= left / 2) {
        if (range[left / 2].location <= number) range += left / 2;
    }
    return (size_t)(range - ranges->all) + (NSMaxRange(*range) <= number);
}

/// The range must not be empty.
static inline bool ranges_contain(const Ranges *ranges, NSRange range) {
    size_t place = ranges_find(ranges, range.location);
    return place < ranges->count && ranges->all[place].location <= range.location &&
           range.length <= NSMaxRange(ranges->all[place]) - range.location;
}

bool ranges_contain_all(const Ranges *ranges, const Ranges *other);
bool ranges_equal(const Ranges *left, const Ranges *right);

void ranges_add(Ranges *ranges, NSRange range);
void ranges_remove(Ranges *ranges, NSRange range);
/// Fills an empty set.
void ranges_copy(Ranges *empty, const Ranges *source);

typedef enum {
    COMBINE_UNION,
    COMBINE_INTERSECTION,
    COMBINE_DIFFERENCE,
    COMBINE_EITHER
} Combination;

/// Takes linear time. The two may be one set. `COMBINE_EITHER` keeps what is in just one of them.
void ranges_combine(Ranges *ranges, const Ranges *other, Combination how);

#pragma GCC visibility pop
