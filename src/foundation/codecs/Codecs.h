// Unicode and base64, from the crate in this folder. No pointer may be NULL, even for no items.
#pragma once

#include "Support.h"

#include <sys/types.h>

#pragma GCC visibility push(hidden)

/// Each of these returns how many items it wrote, or -1 for invalid input. With `replaces`, an
/// invalid byte or an unpaired surrogate becomes U+FFFD instead.
/// There must be room for a unit for each byte.
ssize_t utf8_decode(const char *bytes, size_t size, unichar *units, bool replaces);
/// There must be room for three bytes for each unit.
ssize_t utf8_encode(const unichar *units, size_t length, char *bytes, bool replaces);
/// There must be room for four letters for each three bytes, or part of three.
size_t base64_encode(const void *bytes, size_t size, char *letters);
/// There must be room for three bytes for each four letters, or part of four.
ssize_t base64_decode(const char *letters, size_t length, void *bytes);

/// In the order of the crate's `Mapping`.
typedef enum {
    MAP_NOTHING,
    MAP_UPPERCASE,
    MAP_LOWERCASE,
    /// For the start of a word.
    MAP_TITLECASE,
    /// Removes differences of case.
    MAP_FOLDED,
    MAP_NFD,
    MAP_NFD_FOLDED,
    MAP_NFC,
    MAP_NFKD,
    MAP_NFKC,
    MAPPING_COUNT
} Mapping;

struct Buffer;

/// Passes each code point of the result to `append`. Unpaired surrogates stay as they are.
void unicode_map(Mapping mapping, const unichar *units, size_t length, struct Buffer *buffer,
                 void (*append)(struct Buffer *buffer, uint32_t code_point));
/// Whether text can be cut before this code point, and each part be mapped alone. That does not
/// hold of the lower case of sigma, which depends on the letters around it.
bool unicode_starts_piece(Mapping mapping, uint32_t code_point);

/// In the order of the crate's `Segment`.
typedef enum { SEGMENT_CLUSTER, SEGMENT_WORD, SEGMENT_SENTENCE } Segment;

/// Writes the ranges that Unicode's annex 29 gives, at most one for each unit, and counts them.
size_t unicode_segments(Segment kind, const unichar *units, size_t length, NSRange *ranges);
/// The grapheme cluster that holds an index, which must be below the length.
NSRange unicode_cluster(const unichar *units, size_t length, size_t index);

/// Code points by general category, in order. Each list ends with an empty range.
typedef struct {
    uint32_t start, length;
} CodePoints;
extern const CodePoints unicode_alphanumerics[], unicode_controls[], unicode_digits[],
    unicode_letters[], unicode_lowercase[], unicode_marks[], unicode_punctuation[],
    unicode_spaces[], unicode_symbols[], unicode_titlecase[], unicode_unassigned[],
    unicode_uppercase[];

#pragma GCC visibility pop
