#include "TextSearch.h"

static Mapping mapping_for(NSStringCompareOptions options) {
    if (options & NSLiteralSearch) {
        return options & NSCaseInsensitiveSearch ? MAP_FOLDED : MAP_NOTHING;
    }
    return options & NSCaseInsensitiveSearch ? MAP_NFD_FOLDED : MAP_NFD;
}

#pragma mark Reading mapped text

/// Gives the units of mapped text one by one, in either direction.
typedef struct {
    Text text;
    Mapping mapping;
    bool is_backwards;
    /// The boundary beyond the latest piece.
    size_t index;
    /// What is left of that piece, which lies in the text, in `remembered` or in `buffer`.
    Text pending;
    unichar remembered[4];
    Buffer *buffer;
} Reader;

#define LOCAL_READER(name, ...)  \
    LOCAL_BUFFER(name##_buffer); \
    Reader name = {__VA_ARGS__, .buffer = &name##_buffer}

static inline bool is_finished(const Reader *reader) {
    return reader->pending.length == 0 &&
           reader->index == (reader->is_backwards ? 0 : reader->text.length);
}

static void read_piece(Reader *reader) {
    size_t from = reader->index, to = from;
    do {
        to = reader->is_backwards ? to - 1 : to + 1;
    } while (!is_piece_boundary(reader->text, to, reader->mapping));
    reader->index = to;
    Text piece = text_slice(reader->text, least(from, to), greatest(from, to) - least(from, to));
    if (reader->mapping == MAP_NOTHING) {
        reader->pending = piece;
        return;
    }
    Mapped mapped = mapped_unit(reader->mapping, text_at(piece, 0));
    if (piece.length == 1 && mapped_length(mapped) > 0) {
        memcpy(reader->remembered, &mapped, sizeof mapped);
        reader->pending = wide_text(reader->remembered, mapped_length(mapped));
    } else {
        reader->buffer->length = 0;
        buffer_append_mapped(reader->buffer, piece, reader->mapping);
        reader->pending = buffer_text(reader->buffer);
    }
}

/// The reader must not be finished.
static inline unichar read_unit(Reader *reader) {
    if (reader->pending.length == 0) read_piece(reader);
    Text pending = reader->pending;
    reader->pending = text_slice(pending, !reader->is_backwards, pending.length - 1);
    return text_at(pending, reader->is_backwards ? pending.length - 1 : 0);
}

#pragma mark Comparing

static inline NSComparisonResult compare_sizes(size_t left, size_t right) {
    return (left > right) - (left < right);
}

static inline Text rest_of(const Reader *reader) {
    return text_slice(reader->text, reader->index, reader->text.length - reader->index);
}

static inline bool is_digit_at(Text text, size_t index) {
    return index < text.length && text_at(text, index) >= '0' && text_at(text, index) <= '9';
}

/// Takes a run of digits, and gives it less its leading zeros.
static Text read_number(Reader *reader) {
    Text rest = rest_of(reader);
    size_t start = 0;
    while (is_digit_at(rest, start) && text_at(rest, start) == '0') start++;
    size_t end = start;
    while (is_digit_at(rest, end)) end++;
    reader->index += end;
    return text_slice(rest, start, end - start);
}

/// The length of some whole pieces at the start that plainly match, unit for unit.
static size_t matching_length(Text left, Text right, Mapping mapping, bool is_numeric) {
    size_t length = text_shared_length(left, right), most = least(left.length, right.length);
    for (; mapping != MAP_NOTHING && length < most; length++) {
        unichar first = text_at(left, length), second = text_at(right, length);
        if (first == second) continue;
        Mapped mapped = mapped_unit(mapping, first);
        if (!(mapped & IS_SIMPLE) || mapped != mapped_unit(mapping, second)) break;
    }
    while (!is_piece_boundary(left, length, mapping) ||
           !is_piece_boundary(right, length, mapping)) {
        length--;
    }
    while (is_numeric && length > 0 && is_digit_at(left, length - 1)) length--;
    return length;
}

/// `agreed` gets the length of the whole pieces of `first` that matched.
static NSComparisonResult compare_mapped(Text first, Text second, NSStringCompareOptions options,
                                         size_t *agreed) {
    Mapping mapping = mapping_for(options);
    bool is_numeric = options & NSNumericSearch;
    LOCAL_READER(left, .text = first, .mapping = mapping);
    LOCAL_READER(right, .text = second, .mapping = mapping);
    NSComparisonResult order = NSOrderedSame;
    while (order == NSOrderedSame) {
        if (left.pending.length == 0 && right.pending.length == 0) {
            size_t same = matching_length(rest_of(&left), rest_of(&right), mapping, is_numeric);
            *agreed = left.index += same;
            right.index += same;
            if (is_numeric && is_digit_at(first, left.index) && is_digit_at(second, right.index)) {
                Text mine = read_number(&left), theirs = read_number(&right);
                order = compare_sizes(mine.length, theirs.length)
                            ?: text_compare(mine, theirs, NSLiteralSearch);
                continue;
            }
        }
        if (is_finished(&left) || is_finished(&right)) {
            return is_finished(&right) - is_finished(&left);
        }
        order = compare_sizes(read_unit(&left), read_unit(&right));
    }
    return order;
}

static NSComparisonResult compare_ascii(Text left, Text right, bool ignores_case) {
    const uint8_t *first = left.units, *second = right.units;
    size_t most = least(left.length, right.length);
    int order = ignores_case ? 0 : memcmp(first, second, most);
    for (size_t i = 0; ignores_case && i < most && order == 0; i++) {
        order = ascii_lowercase(first[i]) - ascii_lowercase(second[i]);
    }
    return order ? (order > 0) - (order < 0) : compare_sizes(left.length, right.length);
}

NSComparisonResult text_compare(Text left, Text right, NSStringCompareOptions options) {
    if (!left.is_wide && !right.is_wide && !(options & NSNumericSearch)) {
        return compare_ascii(left, right, options & NSCaseInsensitiveSearch);
    }
    // Most comparisons end at the first units that differ.
    size_t shared = text_shared_length(left, right);
    if (shared == left.length && shared == right.length) return NSOrderedSame;
    if (shared < left.length && shared < right.length && !(options & NSNumericSearch)) {
        Mapped first = mapped_unit(mapping_for(options), text_at(left, shared));
        Mapped second = mapped_unit(mapping_for(options), text_at(right, shared));
        if (first & second & IS_SIMPLE && (unichar)first != (unichar)second) {
            return compare_sizes((unichar)first, (unichar)second);
        }
    }
    return compare_mapped(left, right, options, &shared);
}

size_t common_prefix_length(Text left, Text right, NSStringCompareOptions options) {
    size_t length;
    compare_mapped(left, right, options & ~NSNumericSearch, &length);
    bool splits_pair = length > 0 && code_point_at(left, length - 1) >= FIRST_SUPPLEMENTARY;
    return length - splits_pair;
}

#pragma mark Searching

static const NSRange NO_MATCH = {NSNotFound, 0};

void search_prepare(Search *search, Text sought, NSStringCompareOptions options) {
    search->options = options;
    search->mapping = mapping_for(options);
    search->key = sought;
    search->key_buffer = (Buffer){search->local_key, .size = sizeof search->local_key};
    search->fallbacks = NULL;
    if (search->mapping == MAP_NOTHING || (search->mapping == MAP_NFD && !sought.is_wide)) return;
    buffer_append_mapped(&search->key_buffer, sought, search->mapping);
    search->key = buffer_text(&search->key_buffer);
}

/// The unit of the key that a search meets after `step` others.
static inline unichar key_at(const Search *search, size_t step) {
    bool is_backwards = search->options & NSBackwardsSearch;
    return text_at(search->key, is_backwards ? search->key.length - 1 - step : step);
}

/// The length that matches once `unit` follows a match of `matched` units.
static inline size_t advance(const Search *search, size_t matched, unichar unit) {
    while (unit != key_at(search, matched)) {
        if (matched == 0) return 0;
        matched = search->fallbacks[matched];
    }
    return matched + 1;
}

static void prepare_fallbacks(Search *search) {
    size_t count = search->key.length + 1;
    bool fits = 2 * count * sizeof(size_t) <= sizeof search->local_fallbacks;
    search->fallbacks =
        fits ? search->local_fallbacks : reallocate(NULL, 2 * count, sizeof(size_t));
    search->fallbacks[1] = 0;
    for (size_t length = 1; length < search->key.length; length++) {
        search->fallbacks[length + 1] =
            advance(search, search->fallbacks[length], key_at(search, length));
    }
}

/// Moves a reader that is between pieces past those that plainly do not begin with `wanted`.
static void skip_to(Reader *reader, unichar wanted) {
    Text text = reader->text;
    Mapping mapping = reader->mapping;
    bool is_backwards = reader->is_backwards;
    size_t step = is_backwards ? SIZE_MAX : 1, end = is_backwards ? SIZE_MAX : text.length;
    size_t next = reader->index - is_backwards;
    if (!text.is_wide) {
        // Setting this bit makes two cases of a letter alike, and stops at a few other bytes too.
        uint8_t bit = mapping == MAP_FOLDED || mapping == MAP_NFD_FOLDED ? 0x20 : 0;
        const uint8_t *bytes = text.units;
        while (next != end && (bytes[next] | bit) != (wanted | bit)) next += step;
    } else if (mapping == MAP_NOTHING) {
        while (next != end && text_at(text, next) != wanted) next += step;
    } else {
        for (; next != end; next += step) {
            Mapped mapped = mapped_unit(mapping, text_at(text, next));
            if (!(mapped & IS_SIMPLE)) break;
            size_t first_met = is_backwards ? mapped_length(mapped) - 1 : 0;
            if ((unichar)(mapped >> 16 * first_met) == wanted) break;
        }
    }
    next += is_backwards;
    if (next != reader->index && !is_piece_boundary(text, next, mapping)) next--;
    reader->index = next;
}

/// A match begins and ends between pieces, so "e" is not found in an "e" with an accent.
static NSRange search_mapped(Search *search, Text text) {
    bool is_backwards = search->options & NSBackwardsSearch;
    bool is_anchored = search->options & NSAnchoredSearch;
    if (!search->fallbacks) prepare_fallbacks(search);
    // A ring of the boundaries from which the latest units were read, or NSNotFound within a piece.
    size_t length = search->key.length, *origins = search->fallbacks + length + 1, oldest = 0;
    LOCAL_READER(reader, text, search->mapping, is_backwards, is_backwards ? text.length : 0);
    for (size_t matched = 0, steps = 0; !is_anchored || matched == steps; steps++) {
        bool is_between = reader.pending.length == 0;
        if (matched == 0 && is_between && !is_anchored) skip_to(&reader, key_at(search, 0));
        if (is_finished(&reader)) break;
        origins[oldest] = is_between ? reader.index : NSNotFound;
        if (++oldest == length) oldest = 0;
        matched = advance(search, matched, read_unit(&reader));
        if (matched < length) continue;
        size_t from = origins[oldest], to = reader.index;
        if (from != NSNotFound && reader.pending.length == 0) {
            return NSMakeRange(least(from, to), greatest(from, to) - least(from, to));
        }
        matched = search->fallbacks[length];
    }
    return NO_MATCH;
}

static NSRange search_plainly(Text text, Text key, bool is_backwards) {
    unichar first = text_at(key, 0);
    for (size_t step = 0, last = text.length - key.length; step <= last; step++) {
        size_t start = is_backwards ? last - step : step, matched = 1;
        if (text_at(text, start) != first) continue;
        while (matched < key.length && text_at(text, start + matched) == text_at(key, matched)) {
            matched++;
        }
        if (matched == key.length) return NSMakeRange(start, matched);
    }
    return NO_MATCH;
}

static NSRange search_text(Search *search, Text text) {
    Text key = search->key;
    bool is_exact = search->mapping == MAP_NOTHING || (search->mapping == MAP_NFD && !text.is_wide);
    bool is_backwards = search->options & NSBackwardsSearch;
    if (key.length == 0 || (is_exact && key.length > text.length)) return NO_MATCH;
    if (is_exact && search->options & NSAnchoredSearch) {
        size_t start = is_backwards ? text.length - key.length : 0;
        bool matches = text_equal(text_slice(text, start, key.length), key);
        return matches ? NSMakeRange(start, key.length) : NO_MATCH;
    }
    if (is_exact && !is_backwards && !text.is_wide && !key.is_wide) {
        const char *match = memmem(text.units, text.length, key.units, key.length);
        return match ? NSMakeRange((size_t)(match - (const char *)text.units), key.length)
                     : NO_MATCH;
    }
    // Trying each place is quicker for a short key, and linear too.
    if (is_exact && key.length <= 8) return search_plainly(text, key, is_backwards);
    return search_mapped(search, text);
}

NSRange search_in(Search *search, Text text, NSRange range) {
    NSRange match = search_text(search, text_slice(text, range.location, range.length));
    if (match.length > 0) match.location += range.location;
    return match;
}
