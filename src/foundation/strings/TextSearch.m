#include "TextSearch.h"

#include <locale.h>
#include <pthread.h>
#include <wctype.h>

#pragma mark Case

static locale_t unicode;

static void open_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (!unicode) fail_fatally("the C.UTF-8 locale is missing, so only ASCII letters can change case");
}

static locale_t unicode_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_unicode);
    return unicode;
}

unichar upper_case(unichar unit) {
    if (unit >= 0x80) return (unichar)towupper_l(unit, unicode_locale());
    return unit >= 'a' && unit <= 'z' ? unit - 'a' + 'A' : unit;
}

unichar lower_case(unichar unit) {
    if (unit >= 0x80) return (unichar)towlower_l(unit, unicode_locale());
    return unit >= 'A' && unit <= 'Z' ? unit - 'A' + 'a' : unit;
}

static inline unichar folded_at(Text text, size_t index, NSStringCompareOptions options) {
    unichar unit = text_at(text, index);
    return options & NSCaseInsensitiveSearch ? lower_case(unit) : unit;
}

#pragma mark Comparing

static NSComparisonResult compare_sizes(size_t left, size_t right) {
    return (left > right) - (left < right);
}

static bool is_digit_at(Text text, size_t index) {
    return index < text.length && text_at(text, index) >= '0' && text_at(text, index) <= '9';
}

/// The run of digits at `*index`, less its leading zeros. The index moves past it.
static Text take_number(Text text, size_t *index) {
    while (is_digit_at(text, *index) && text_at(text, *index) == '0') ++*index;
    size_t start = *index;
    while (is_digit_at(text, *index)) ++*index;
    return text_slice(text, start, *index - start);
}

NSComparisonResult text_compare(Text left, Text right, NSStringCompareOptions options) {
    bool is_exact = !(options & (NSCaseInsensitiveSearch | NSNumericSearch));
    if (is_exact && !left.is_wide && !right.is_wide) {
        int order = memcmp(left.units, right.units, MIN(left.length, right.length));
        return order ? (order > 0) - (order < 0) : compare_sizes(left.length, right.length);
    }
    size_t i = 0, j = 0;
    while (i < left.length && j < right.length) {
        NSComparisonResult order;
        if (options & NSNumericSearch && is_digit_at(left, i) && is_digit_at(right, j)) {
            Text first = take_number(left, &i), second = take_number(right, &j);
            order = compare_sizes(first.length, second.length) ?: text_compare(first, second, 0);
        } else {
            order = compare_sizes(folded_at(left, i++, options), folded_at(right, j++, options));
        }
        if (order != NSOrderedSame) return order;
    }
    return compare_sizes(left.length - i, right.length - j);
}

size_t common_prefix_length(Text left, Text right, NSStringCompareOptions options) {
    size_t length = 0, most = MIN(left.length, right.length);
    while (length < most && folded_at(left, length, options) == folded_at(right, length, options)) {
        length++;
    }
    bool ends_in_high_surrogate = length > 0 && (text_at(left, length - 1) & 0xfc00) == 0xd800;
    return length - ends_in_high_surrogate;
}

#pragma mark Searching

/// The unit that a search meets after `step` others.
static inline unichar unit_met(Text text, size_t step, NSStringCompareOptions options) {
    return folded_at(text, options & NSBackwardsSearch ? text.length - 1 - step : step, options);
}

/// The length that matches once `unit` follows a match of `matched` units.
static inline size_t advance(const Search *search, size_t matched, unichar unit) {
    while (unit != unit_met(search->sought, matched, search->options)) {
        if (matched == 0) return 0;
        matched = search->fallbacks[matched];
    }
    return matched + 1;
}

void search_prepare(Search *search, Text sought, NSStringCompareOptions options) {
    bool fits = sought.length <= sizeof search->local / sizeof *search->local;
    search->sought = sought;
    search->options = options;
    search->fallbacks = fits ? search->local : reallocate(NULL, sought.length, sizeof(size_t));
    for (size_t length = 1, matched = 0; length < sought.length; length++) {
        search->fallbacks[length] = matched;
        matched = advance(search, matched, unit_met(sought, length, options));
    }
}

void search_free(Search *search) {
    if (search->fallbacks != search->local) free(search->fallbacks);
}

NSRange search_in(const Search *search, Text text, NSRange range) {
    size_t length = search->sought.length;
    size_t steps = search->options & NSAnchoredSearch ? MIN(length, range.length) : range.length;
    text = text_slice(text, range.location, range.length);
    for (size_t step = 0, matched = 0; length > 0 && step < steps;) {
        matched = advance(search, matched, unit_met(text, step++, search->options));
        if (matched < length) continue;
        size_t offset = search->options & NSBackwardsSearch ? text.length - step : step - length;
        return NSMakeRange(range.location + offset, length);
    }
    return NSMakeRange(NSNotFound, 0);
}
