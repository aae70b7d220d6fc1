// The short cuts for text must agree with slow and obvious ways, on random awkward strings.
// An argument is another seed.
// uses: foundation
#import <Foundation/Foundation.h>

#include "test.h"

static unsigned state = 1;

static size_t below(size_t limit) {
    return (size_t)rand_r(&state) % limit;
}

#define PICK(array) (array)[below(sizeof(array) / sizeof *(array))]
#define AGREE(...) CHECK_MSG((__VA_ARGS__), "%s, for %s", #__VA_ARGS__, subject.description.UTF8String)

static NSString *random_text(size_t most) {
    NSString *lone = [NSString stringWithFormat:@"%C", (unichar)(below(2) ? 0xd835 : 0xdc00)];
    NSString *parts[] = {@"a", @"a", @"A", @"e", @"s", @"S", @" ", @"\u00e9", @"\u00c9", @"\u0301", @"\u0323", @"\u00df",
                         @"\u1eb9", @"\ud55c", @"\u1112", @"\u1161", @"\u11ab", @"\U0001d15e", @"\U0001d165", @"\U00010400",
                         @"\U00010428", @"\u200d", @"\U0001f469", @"\U0001f1eb", @"\r", @"\n", @"\u03a3", @"\u0600", lone};
    size_t choices = (size_t[]){6, 12, sizeof parts / sizeof *parts}[below(3)];
    NSMutableString *text = [NSMutableString string];
    for (size_t count = below(most + 1); count > 0; count--) [text appendString:parts[below(choices)]];
    return [[text copy] autorelease];
}

/// For these letters, raising and then lowering each one folds it.
static NSString *key_of(NSString *text, NSStringCompareOptions options) {
    if (!(options & NSLiteralSearch)) text = text.decomposedStringWithCanonicalMapping;
    if (!(options & NSCaseInsensitiveSearch)) return text;
    return [text.uppercaseString.lowercaseString stringByReplacingOccurrencesOfString:@"\u03c2" withString:@"\u03c3"
                                                                              options:NSLiteralSearch range:NSMakeRange(0, text.uppercaseString.length)];
}

static NSComparisonResult compare_units(NSString *left, NSString *right) {
    for (NSUInteger i = 0; i < MIN(left.length, right.length); i++) {
        int order = [left characterAtIndex:i] - [right characterAtIndex:i];
        if (order) return order < 0 ? -1 : 1;
    }
    return (left.length > right.length) - (left.length < right.length);
}

static bool is_boundary(NSString *text, NSUInteger index, NSStringCompareOptions options) {
    if (index == 0 || index == text.length || options == NSLiteralSearch) return true;
    unichar unit = [text characterAtIndex:index];
    if (unit >> 10 == 0xdc00 >> 10 && [text characterAtIndex:index - 1] >> 10 == 0xd800 >> 10) return false;
    return options & NSLiteralSearch ||
           !(unit == 0x301 || unit == 0x323 || [[text substringFromIndex:index] hasPrefix:@"\U0001d165"]);
}

static void compare_and_search(void) {
    NSString *text = random_text(10), *other = random_text(3);
    if (below(2)) {
        NSUInteger start = below(text.length + 1);
        other = [text substringWithRange:NSMakeRange(start * below(2), below(text.length - start + 1))];
        other = below(2) ? other.precomposedStringWithCanonicalMapping : other.uppercaseString;
    }
    NSStringCompareOptions options = below(4);
    NSArray *subject = @[ text, other, @(options) ];
    NSString *key = key_of(other, options);
    AGREE([text compare:other options:options] == compare_units(key_of(text, options), key));
    AGREE([text compare:text.precomposedStringWithCanonicalMapping] == NSOrderedSame);

    NSRange none = {NSNotFound, 0}, first = none, last = none, at_start = none, at_end = none;
    for (NSUInteger start = 0; start < text.length; start++) {
        for (NSUInteger end = start + 1; end <= text.length && is_boundary(text, start, options); end++) {
            NSRange range = NSMakeRange(start, end - start);
            if (!is_boundary(text, end, options) || ![key_of([text substringWithRange:range], options) isEqual:key]) continue;
            last = range;
            if (first.length == 0) first = range;
            if (start == 0) at_start = range;
            if (end == text.length) at_end = range;
        }
    }
    AGREE(NSEqualRanges([text rangeOfString:other options:options], first));
    AGREE(NSEqualRanges([text rangeOfString:other options:options | NSBackwardsSearch], last));
    AGREE(NSEqualRanges([text rangeOfString:other options:options | NSAnchoredSearch], at_start));
    AGREE(NSEqualRanges([text rangeOfString:other options:options | NSAnchoredSearch | NSBackwardsSearch], at_end));
}

static void clusters(void) {
    NSString *subject = random_text(24);
    __block NSUInteger next = 0;
    [subject enumerateSubstringsInRange:NSMakeRange(0, subject.length) options:NSStringEnumerationByComposedCharacterSequences
                             usingBlock:^(NSString *piece, NSRange range, NSRange enclosing, __unused BOOL *stop) {
        AGREE(range.location == next && NSEqualRanges(range, enclosing) && [piece isEqual:[subject substringWithRange:range]]);
        for (; next < NSMaxRange(range); next++) {
            AGREE(NSEqualRanges([subject rangeOfComposedCharacterSequenceAtIndex:next], range));
        }
    }];
    AGREE(next == subject.length);
}

/// A mutable string stays wide once it has held a wide character.
static void widths(void) {
    NSString *subject = random_text(30);
    NSMutableString *wide = [NSMutableString stringWithString:@"é"];
    AGREE(wide.hash == @"é".hash);
    [wide setString:subject];
    AGREE(wide.hash == subject.hash && [wide isEqual:subject] && [subject isEqual:wide]);
    AGREE([wide.capitalizedString isEqual:subject.capitalizedString] && [wide.uppercaseString isEqual:subject.uppercaseString]);
    [wide appendFormat:@"%d", 1];
    AGREE(wide.hash == [subject stringByAppendingString:@"1"].hash);
}

static void integers(void) {
    const char *flags[] = {"", "", "0", "-", "-0", "+", "#"}, *widths[] = {"", "1", "3", "12", "24", "25"};
    const char *sizes[] = {"", "", "l", "h"}, *size = PICK(sizes);
    long values[] = {0, 7, -7, 255, INT_MIN, INT_MAX, UINT_MAX, LONG_MIN, LONG_MAX}, value = PICK(values);
    char format[16], expected[64];
    snprintf(format, sizeof format, "%%%s%s%s%c", PICK(flags), PICK(widths), size, "diuxXo"[below(6)]);
    snprintf(expected, sizeof expected, format, value);
    NSString *subject = @(format);
    AGREE(strcmp([NSString stringWithFormat:subject, value].UTF8String, expected) == 0);
}

int main(int argc, char **argv) {
    if (argc > 1) state = (unsigned)atoi(argv[1]);
    for (int step = 0; step < 2000; step++) {
        @autoreleasepool {
            compare_and_search();
            clusters();
            widths();
            integers();
        }
    }
}
