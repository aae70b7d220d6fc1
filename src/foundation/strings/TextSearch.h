// Comparing and searching text, unit by unit.
#pragma once

#include "Strings.h"

#pragma GCC visibility push(hidden)

/// Unicode's one-to-one mappings, whatever the program's locale.
unichar upper_case(unichar unit);
unichar lower_case(unichar unit);

NSComparisonResult text_compare(Text left, Text right, NSStringCompareOptions options);
/// It never ends between the two units of one character.
size_t common_prefix_length(Text left, Text right, NSStringCompareOptions options);

/// What is sought, prepared so that a search takes linear time (Knuth, Morris and Pratt).
typedef struct {
    Text sought;
    NSStringCompareOptions options;
    /// For each length matched so far, the length that still matches after a mismatch.
    size_t *fallbacks;
    size_t local[32];
} Search;

void search_prepare(Search *search, Text sought, NSStringCompareOptions options);
void search_free(Search *search);

/// Declares a search that is freed with its scope.
#define LOCAL_SEARCH(name, sought, options)            \
    __attribute__((cleanup(search_free))) Search name; \
    search_prepare(&name, sought, options)

/// The first match within the range, or the last if going backwards. Empty text matches nowhere.
NSRange search_in(const Search *search, Text text, NSRange range);

#pragma GCC visibility pop
