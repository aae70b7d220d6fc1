// Comparing and searching text. Unless the options say literal, equivalent pieces are the same.
#pragma once

#include "Mapping.h"

#pragma GCC visibility push(hidden)

NSComparisonResult text_compare(Text left, Text right, NSStringCompareOptions options);
/// Its length in `left`. It never ends between the two units of one character.
size_t common_prefix_length(Text left, Text right, NSStringCompareOptions options);

/// What is sought, prepared so that a search takes linear time (Knuth, Morris and Pratt).
typedef struct {
    NSStringCompareOptions options;
    Mapping mapping;
    /// What is sought, mapped.
    Text key;
    Buffer key_buffer;
    /// For each length matched so far, the length that still matches after a mismatch. As many
    /// places again follow, for where the latest units came from. NULL until it is needed.
    size_t *fallbacks;
    size_t local_fallbacks[64];
    unichar local_key[64];
} Search;

void search_prepare(Search *search, Text sought, NSStringCompareOptions options);

static inline void search_free(Search *search) {
    buffer_free(&search->key_buffer);
    if (search->fallbacks && search->fallbacks != search->local_fallbacks) free(search->fallbacks);
}

/// Declares a search that is freed with its scope.
#define LOCAL_SEARCH(name, sought, options)            \
    __attribute__((cleanup(search_free))) Search name; \
    search_prepare(&name, sought, options)

/// The first match within the range, or the last if going backwards. Empty text matches nowhere.
/// In a literal search that heeds case, narrow text may hold any bytes.
NSRange search_in(Search *search, Text text, NSRange range);

#pragma GCC visibility pop
