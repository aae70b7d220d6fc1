// The methods of strings that change case and normal form, and find characters, words and lines.
#include "Mapping.h"
#include "Strings.h"

static NSString *mapped(NSString *self, Mapping mapping) {
    LOCAL_TEXT(text, self);
    LOCAL_BUFFER(result);
    buffer_reserve(&result, text.length + text.length / 4, text.is_wide);
    buffer_append_mapped(&result, text, mapping);
    return string_from_buffer(&result);
}

static NSString *normalized(NSString *self, Mapping mapping) {
    LOCAL_TEXT(text, self);
    return text.is_wide ? mapped(self, mapping) : [[self copy] autorelease];
}

static inline bool is_newline(unichar unit) {
    return unit == '\n' || unit == '\r' || unit == 0x85 || unit == 0x2028 || unit == 0x2029;
}

static inline bool ends_word(unichar unit) {
    return is_space(unit) || is_newline(unit);
}

static void append_capitalized(Buffer *buffer, Text word) {
    size_t start = buffer->length;
    // The whole word is lowered, since a sigma's form depends on the letter before it.
    buffer_append_mapped(buffer, word, MAP_LOWERCASE);
    Mapped small = mapped_unit(MAP_LOWERCASE, text_at(word, 0));
    Mapped large = mapped_unit(MAP_TITLECASE, text_at(word, 0));
    if (mapped_length(small) == 1 && mapped_length(large) == 1) {
        ((unichar *)buffer->units)[start] = (unichar)large;
        return;
    }
    Text initial = text_slice(word, 0, code_point_at(word, 0) < FIRST_SUPPLEMENTARY ? 1 : 2);
    LOCAL_BUFFER(lower);
    LOCAL_BUFFER(title);
    buffer_append_mapped(&lower, initial, MAP_LOWERCASE);
    buffer_append_mapped(&title, initial, MAP_TITLECASE);
    buffer_replace(buffer, NSMakeRange(start, lower.length), buffer_text(&title));
}

#pragma mark Segments

static inline bool stands_alone_at(Text text, size_t index) {
    return index >= text.length || mapped_unit(MAP_NOTHING, text_at(text, index)) & STANDS_ALONE;
}

/// Unlike Unicode's clusters, Foundation's keep a carriage return apart from a line feed.
NSRange composed_character_at(id self, SEL _cmd, Text text, NSUInteger index) {
    checked_unit(self, _cmd, text, index);
    bool is_alone = !text.is_wide || is_newline(text_at(text, index)) ||
                    (stands_alone_at(text, index - 1) && stands_alone_at(text, index) &&
                     stands_alone_at(text, index + 1));
    return is_alone ? NSMakeRange(index, 1) : unicode_cluster(text.units, text.length, index);
}

/// Paragraphs end as lines do, but not at the two characters that only break a line.
static size_t find_lines(Text text, bool as_paragraphs, NSRange *lines) {
    size_t count = 0, start = 0;
    for (size_t index = 0; index < text.length; index++) {
        unichar unit = text_at(text, index);
        if (!is_newline(unit) || (as_paragraphs && (unit == 0x85 || unit == 0x2028))) continue;
        lines[count++] = NSMakeRange(start, index - start);
        if (unit == '\r' && index + 1 < text.length && text_at(text, index + 1) == '\n') index++;
        start = index + 1;
    }
    if (start < text.length) lines[count++] = NSMakeRange(start, text.length - start);
    return count;
}

static size_t find_clusters(Text text, NSRange *clusters) {
    size_t count = 0;
    for (size_t start = 0; start < text.length;) {
        // Rust gets the whole stretch between lone units, so a row of flags is read only once.
        size_t end = start + 1;
        while (text.is_wide && end < text.length &&
               !(stands_alone_at(text, end - 1) && stands_alone_at(text, end))) {
            end++;
        }
        size_t first = count;
        if (end - start == 1) {
            clusters[count++] = NSMakeRange(0, 1);
        } else {
            const unichar *units = text_slice(text, start, end - start).units;
            count += unicode_segments(SEGMENT_CLUSTER, units, end - start, clusters + count);
        }
        for (size_t i = first; i < count; i++) clusters[i].location += start;
        start = end;
    }
    return count;
}

/// There must be room for a range for each unit.
static size_t find_segments(id self, SEL _cmd, Text text, NSUInteger kind, NSRange *ranges) {
    switch (kind) {
    case NSStringEnumerationByLines: return find_lines(text, false, ranges);
    case NSStringEnumerationByParagraphs: return find_lines(text, true, ranges);
    case NSStringEnumerationByComposedCharacterSequences: return find_clusters(text, ranges);
    case NSStringEnumerationByWords:
    case NSStringEnumerationBySentences: {
        LOCAL_BUFFER(scratch);
        Segment segment = kind == NSStringEnumerationByWords ? SEGMENT_WORD : SEGMENT_SENTENCE;
        return unicode_segments(segment, text_widened(text, &scratch).units, text.length, ranges);
    }
    default: FAIL("%lu is not a kind of substring", kind);
    }
}

NSStringTransform const NSStringTransformStripCombiningMarks =
    @")kCFStringTransformStripCombiningMarks";

@implementation NSString (Unicode)

- (NSString *)uppercaseString {
    return mapped(self, MAP_UPPERCASE);
}

- (NSString *)lowercaseString {
    return mapped(self, MAP_LOWERCASE);
}

- (NSString *)capitalizedString {
    LOCAL_TEXT(text, self);
    LOCAL_BUFFER(result);
    if (!text.is_wide) {
        buffer_append_mapped(&result, text, MAP_LOWERCASE);
        char *letters = result.units;
        for (size_t i = 0; i < text.length; i++) {
            bool starts_word = i == 0 || is_space((unichar)letters[i - 1]);
            if (starts_word && letters[i] >= 'a' && letters[i] <= 'z') letters[i] ^= 0x20;
        }
        return string_from_buffer(&result);
    }
    buffer_reserve(&result, text.length + text.length / 4, true);
    for (size_t start = 0, end = 0; start < text.length; start = end) {
        while (end < text.length && !ends_word(text_at(text, end++))) continue;
        append_capitalized(&result, text_slice(text, start, end - start));
    }
    return string_from_buffer(&result);
}

- (NSString *)decomposedStringWithCanonicalMapping {
    return normalized(self, MAP_NFD);
}

- (NSString *)precomposedStringWithCanonicalMapping {
    return normalized(self, MAP_NFC);
}

- (NSString *)decomposedStringWithCompatibilityMapping {
    return normalized(self, MAP_NFKD);
}

- (NSString *)precomposedStringWithCompatibilityMapping {
    return normalized(self, MAP_NFKC);
}

- (NSString *)stringByApplyingTransform:(NSStringTransform)transform reverse:(BOOL)isReverse {
    if (isReverse || ![transform isEqual:NSStringTransformStripCombiningMarks]) return nil;
    NSCharacterSet *marks = [NSCharacterSet nonBaseCharacterSet];
    NSArray *parts = [normalized(self, MAP_NFD) componentsSeparatedByCharactersInSet:marks];
    return normalized([parts componentsJoinedByString:@""], MAP_NFC);
}

- (NSRange)rangeOfComposedCharacterSequenceAtIndex:(NSUInteger)index {
    LOCAL_TEXT(text, self);
    return composed_character_at(self, _cmd, text, index);
}

- (NSRange)rangeOfComposedCharacterSequencesForRange:(NSRange)range {
    LOCAL_TEXT(text, self);
    require_range(self, _cmd, range, "length", text.length);
    if (range.location == text.length) return range;
    NSRange first = composed_character_at(self, _cmd, text, range.location);
    if (range.length < 2) return first;
    return NSUnionRange(first, composed_character_at(self, _cmd, text, NSMaxRange(range) - 1));
}

- (void)enumerateSubstringsInRange:(NSRange)range
                           options:(NSStringEnumerationOptions)options
                        usingBlock:(void (^)(NSString *, NSRange, NSRange, BOOL *))block {
    REQUIRE_NONNULL(block);
    // A copy, since the block may change a mutable string.
    NSUInteger original_length = [self length];
    bool is_whole = NSEqualRanges(range, NSMakeRange(0, original_length));
    SCOPED id original = is_whole ? [self copy] : [[self substringWithRange:range] retain];
    LOCAL_TEXT(text, original);
    NSRange local[64];
    FREED void *memory = text.length > 64 ? reallocate(NULL, text.length, sizeof(NSRange)) : NULL;
    NSRange *found = memory ?: local;
    size_t count = find_segments(self, _cmd, text, options & 0xff, found);
    bool is_reverse = options & NSStringEnumerationReverse;
    BOOL stop = NO;
    for (size_t step = 0; step < count && !stop; step++) {
        size_t i = is_reverse ? count - 1 - step : step;
        // Going forwards, what the block has added or removed moves the substrings that follow.
        size_t offset = range.location;
        if (!is_reverse) offset += [self length] - original_length;
        size_t start = i == 0 ? 0 : found[i].location;
        size_t end = i + 1 == count ? text.length : found[i + 1].location;
        Text part = text_slice(text, found[i].location, found[i].length);
        bool is_wanted = !(options & NSStringEnumerationSubstringNotRequired);
        block(is_wanted ? string_from_text(part) : nil,
              NSMakeRange(offset + found[i].location, part.length),
              NSMakeRange(offset + start, end - start), &stop);
    }
}

- (void)enumerateLinesUsingBlock:(void (^)(NSString *, BOOL *))block {
    REQUIRE_NONNULL(block);
    [self enumerateSubstringsInRange:NSMakeRange(0, [self length])
                             options:NSStringEnumerationByLines
                          usingBlock:^(NSString *line, __unused NSRange range,
                                       __unused NSRange enclosing, BOOL *stop) {
                              block(line, stop);
                          }];
}

@end
