// The methods of strings that compare, search, split and replace.
#include "Strings.h"
#include "TextSearch.h"
#include "collections/Arrays.h"

/// Lets the methods here take any argument for a string without first asking its class.
@implementation NSObject (NotAString)

- (Text)_textUsing:(Buffer *)scratch {
    id target = [self forwardingTargetForSelector:_cmd];
    if (target && target != self) return [target _textUsing:scratch];
    [NSException raise:NSInvalidArgumentException
                format:@"a string was expected, but the argument's class is %@", [self class]];
    __builtin_unreachable();
}

@end

/// Appends the range with each match replaced, and returns the number of matches.
static NSUInteger append_replacing(Buffer *out, id self, SEL _cmd, NSString *target,
                                   NSString *replacement, NSStringCompareOptions options,
                                   NSRange range) {
    REQUIRE_NONNULL(target);
    REQUIRE_NONNULL(replacement);
    LOCAL_TEXT(text, self);
    LOCAL_TEXT(sought, target);
    LOCAL_TEXT(substitute, replacement);
    require_range(self, _cmd, range, "length", text.length);
    // Going backwards meets the pieces in the wrong order, so the matches are gathered first.
    LOCAL_SEARCH(search, sought, options);
    bool is_backwards = options & NSBackwardsSearch;
    NSRange *found = NULL;
    size_t count = 0, room = 0;
    for (NSRange rest = range, match; (match = search_in(&search, text, rest)).length;) {
        if (count == room) found = reallocate(found, room = 2 * room + 8, sizeof *found);
        found[count++] = match;
        if (options & NSAnchoredSearch) break;
        rest = is_backwards ? NSMakeRange(rest.location, match.location - rest.location)
                            : NSMakeRange(NSMaxRange(match), NSMaxRange(rest) - NSMaxRange(match));
    }
    size_t done = range.location;
    for (size_t i = 0; i < count; i++) {
        NSRange match = found[is_backwards ? count - 1 - i : i];
        buffer_append(out, text_slice(text, done, match.location - done));
        buffer_append(out, substitute);
        done = NSMaxRange(match);
    }
    buffer_append(out, text_slice(text, done, NSMaxRange(range) - done));
    free(found);
    return count;
}

static NSComparisonResult compare(id self, SEL _cmd, NSString *other,
                                  NSStringCompareOptions options) {
    REQUIRE_NONNULL(other);
    LOCAL_TEXT(mine, self);
    LOCAL_TEXT(theirs, other);
    return text_compare(mine, theirs, options);
}

@implementation NSString (Searching)

- (NSComparisonResult)compare:(NSString *)other {
    return [self compare:other options:0];
}

- (NSComparisonResult)caseInsensitiveCompare:(NSString *)other {
    return [self compare:other options:NSCaseInsensitiveSearch];
}

- (NSComparisonResult)compare:(NSString *)other options:(NSStringCompareOptions)options {
    return compare(self, _cmd, other, options);
}

- (NSComparisonResult)compare:(NSString *)other
                      options:(NSStringCompareOptions)options
                        range:(NSRange)range {
    REQUIRE_NONNULL(other);
    LOCAL_TEXT(mine, self);
    LOCAL_TEXT(theirs, other);
    require_range(self, _cmd, range, "length", mine.length);
    return text_compare(text_slice(mine, range.location, range.length), theirs, options);
}

static NSRange find(NSString *self, SEL _cmd, NSString *string, NSStringCompareOptions options,
                    NSRange range) {
    REQUIRE_NONNULL(string);
    LOCAL_TEXT(text, self);
    LOCAL_TEXT(sought, string);
    require_range(self, _cmd, range, "length", text.length);
    LOCAL_SEARCH(search, sought, options);
    return search_in(&search, text, range);
}

static NSRange whole(NSString *string) {
    return NSMakeRange(0, [string length]);
}

/// Prefixes and suffixes are literal, as on Apple's systems.
static BOOL has_at_end(NSString *self, SEL _cmd, NSString *string, bool is_suffix) {
    REQUIRE_NONNULL(string);
    LOCAL_TEXT(text, self);
    LOCAL_TEXT(end, string);
    if (end.length == 0 || end.length > text.length) return NO;
    return text_equal(text_slice(text, is_suffix ? text.length - end.length : 0, end.length), end);
}

- (BOOL)hasPrefix:(NSString *)string {
    return has_at_end(self, _cmd, string, false);
}

- (BOOL)hasSuffix:(NSString *)string {
    return has_at_end(self, _cmd, string, true);
}

- (NSString *)commonPrefixWithString:(NSString *)other options:(NSStringCompareOptions)options {
    REQUIRE_NONNULL(other);
    LOCAL_TEXT(mine, self);
    LOCAL_TEXT(theirs, other);
    return string_from_text(text_slice(mine, 0, common_prefix_length(mine, theirs, options)));
}

- (BOOL)containsString:(NSString *)string {
    return find(self, _cmd, string, 0, whole(self)).length > 0;
}

- (NSRange)rangeOfString:(NSString *)string {
    return find(self, _cmd, string, 0, whole(self));
}

- (NSRange)rangeOfString:(NSString *)string options:(NSStringCompareOptions)options {
    return find(self, _cmd, string, options, whole(self));
}

- (NSRange)rangeOfString:(NSString *)string
                 options:(NSStringCompareOptions)options
                   range:(NSRange)range {
    return find(self, _cmd, string, options, range);
}

- (NSArray *)componentsSeparatedByString:(NSString *)separator {
    REQUIRE_NONNULL(separator);
    LOCAL_TEXT(text, self);
    LOCAL_TEXT(sought, separator);
    LOCAL_SEARCH(search, sought, 0);
    LOCAL_LIST(pieces);
    for (size_t start = 0;;) {
        NSRange match = search_in(&search, text, NSMakeRange(start, text.length - start));
        Text piece = text_slice(text, start, least(match.location, text.length) - start);
        list_append_retained(&pieces, new_string(piece));
        if (match.length == 0) return array_from_list(&pieces);
        start = NSMaxRange(match);
    }
}

- (NSString *)stringByReplacingOccurrencesOfString:(NSString *)target
                                        withString:(NSString *)replacement {
    return [self stringByReplacingOccurrencesOfString:target
                                           withString:replacement
                                              options:0
                                                range:whole(self)];
}

- (NSString *)stringByReplacingOccurrencesOfString:(NSString *)target
                                        withString:(NSString *)replacement
                                           options:(NSStringCompareOptions)options
                                             range:(NSRange)range {
    LOCAL_TEXT(text, self);
    require_range(self, _cmd, range, "length", text.length);
    LOCAL_BUFFER(result);
    buffer_append(&result, text_slice(text, 0, range.location));
    append_replacing(&result, self, _cmd, target, replacement, options, range);
    buffer_append(&result, text_slice(text, NSMaxRange(range), text.length - NSMaxRange(range)));
    return string_from_buffer(&result);
}

@end

@implementation NSMutableString (Searching)

- (NSUInteger)replaceOccurrencesOfString:(NSString *)target
                              withString:(NSString *)replacement
                                 options:(NSStringCompareOptions)options
                                   range:(NSRange)range {
    LOCAL_BUFFER(replaced);
    NSUInteger count = append_replacing(&replaced, self, _cmd, target, replacement, options, range);
    if (count == 0) return 0;
    SCOPED id result = new_string_from_buffer(&replaced);
    [self replaceCharactersInRange:range withString:result];
    return count;
}

@end
