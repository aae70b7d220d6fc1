#include "Ranges.h"
#include "Strings.h"
#include "codecs/Codecs.h"
#include "collections/Arrays.h"

enum { WORD_COUNT = FIRST_SUPPLEMENTARY / 64 };

@interface NSCharacterSet () {
  @package
    /// A bit for each character up to U+FFFF.
    uint64_t _bits[WORD_COUNT];
    /// Those beyond.
    Ranges _beyond;
}
@end

static Class set_class, mutable_set_class;

/// A subclass may have other members than its ivars say.
static inline bool is_plain(NSCharacterSet *set) {
    Class class = object_getClass(set);
    return class == set_class || class == mutable_set_class;
}

static inline bool stores(NSCharacterSet *set, uint32_t character) {
    if (character >= FIRST_SUPPLEMENTARY) return ranges_contain(&set->_beyond, NSMakeRange(character, 1));
    return set->_bits[character / 64] >> character % 64 & 1;
}

static void put_range(NSCharacterSet *set, NSRange range, bool is_member) {
    size_t end = MIN(NSMaxRange(range), (size_t)FIRST_SUPPLEMENTARY);
    for (size_t next = range.location; next < end; next = (next | 63) + 1) {
        uint64_t mask = (end - next >= 64 ? ~0UL : (1UL << (end - next)) - 1) << next % 64;
        set->_bits[next / 64] = is_member ? set->_bits[next / 64] | mask : set->_bits[next / 64] & ~mask;
    }
    if (NSMaxRange(range) <= FIRST_SUPPLEMENTARY) return;
    size_t start = MAX(range.location, end);
    (is_member ? ranges_add : ranges_remove)(&set->_beyond, NSMakeRange(start, NSMaxRange(range) - start));
}

static void put_checked_range(NSCharacterSet *self, SEL _cmd, NSRange range, bool is_member) {
    require_range(self, _cmd, range, "count of code points,", CODE_POINT_COUNT);
    put_range(self, range, is_member);
}

static void put_string(NSCharacterSet *self, SEL _cmd, NSString *string, bool is_member) {
    REQUIRE_NONNULL(string);
    LOCAL_TEXT(text, string);
    for (size_t i = 0; i < text.length; i++) {
        uint32_t character = code_point_at(text, i);
        if (stores(self, character) != is_member) put_range(self, NSMakeRange(character, 1), is_member);
        i += character >= FIRST_SUPPLEMENTARY;
    }
}

/// The set itself if its ivars can be read, and otherwise one with the same members.
static NSCharacterSet *readable(id self, SEL _cmd, NSCharacterSet *set) {
    REQUIRE_NONNULL(set);
    if (is_plain(set)) return set;
    NSCharacterSet *plain = [[NSCharacterSet new] autorelease];
    for (uint32_t character = 0; character < CODE_POINT_COUNT; character++) {
        if ([set longCharacterIsMember:character]) put_range(plain, NSMakeRange(character, 1), true);
    }
    return plain;
}

static id new_copy(Class class, NSCharacterSet *plain) {
    NSCharacterSet *copy = [class new];
    memcpy(copy->_bits, plain->_bits, sizeof copy->_bits);
    ranges_copy(&copy->_beyond, &plain->_beyond);
    return copy;
}

static void invert(NSCharacterSet *set) {
    for (size_t i = 0; i < WORD_COUNT; i++) set->_bits[i] = ~set->_bits[i];
    NSRange all = {FIRST_SUPPLEMENTARY, CODE_POINT_COUNT - FIRST_SUPPLEMENTARY};
    ranges_combine(&set->_beyond, &(Ranges){.all = &all, .count = 1}, COMBINE_EITHER);
}

/// Makes a standard set on first use. `lists` ends with NULL.
static id standard_set(Class class, _Atomic(NSCharacterSet *) *slot, const CodePoints *const *lists) {
    NSCharacterSet *set = *slot;
    if (!set) {
        NSCharacterSet *made = [NSCharacterSet new];
        for (; *lists; lists++) {
            for (const CodePoints *range = *lists; range->length > 0; range++) {
                put_range(made, NSMakeRange(range->start, range->length), true);
            }
        }
        if (!atomic_compare_exchange_strong(slot, &set, made)) [made release];
        set = *slot;
    }
    return class == set_class ? set : [new_copy(class, set) autorelease];
}

static const CodePoints tab[] = {{'\t', 1}, {0, 0}};
static const CodePoints newlines[] = {{'\n', 4}, {0x85, 1}, {0x2028, 2}, {0, 0}};

#define STANDARD(name, ...)                                                         \
    +(instancetype)name##CharacterSet {                                             \
        static _Atomic(NSCharacterSet *) set;                                       \
        return standard_set(self, &set, (const CodePoints *[]){__VA_ARGS__, NULL}); \
    }

@implementation NSCharacterSet

+ (void)initialize {
    if (self != [NSCharacterSet class]) return;
    set_class = self;
    // By name, since a message would wait for a thread that is initialising the subclass.
    mutable_set_class = (Class)objc_getRequiredClass("NSMutableCharacterSet");
}

- (void)dealloc {
    ranges_clear(&_beyond);
    [super dealloc];
}

STANDARD(alphanumeric, unicode_alphanumerics)
STANDARD(capitalizedLetter, unicode_titlecase)
STANDARD(control, unicode_controls)
STANDARD(decimalDigit, unicode_digits)
STANDARD(illegal, unicode_unassigned)
STANDARD(letter, unicode_letters)
STANDARD(lowercaseLetter, unicode_lowercase)
STANDARD(newline, newlines)
STANDARD(nonBase, unicode_marks)
STANDARD(punctuation, unicode_punctuation)
STANDARD(symbol, unicode_symbols)
STANDARD(uppercaseLetter, unicode_uppercase)
STANDARD(whitespace, unicode_spaces, tab)
STANDARD(whitespaceAndNewline, unicode_spaces, tab, newlines)

+ (instancetype)characterSetWithCharactersInString:(NSString *)string {
    NSCharacterSet *set = [[self new] autorelease];
    put_string(set, _cmd, string, true);
    return set;
}

+ (instancetype)characterSetWithRange:(NSRange)range {
    NSCharacterSet *set = [[self new] autorelease];
    put_checked_range(set, _cmd, range, true);
    return set;
}

- (BOOL)characterIsMember:(unichar)character {
    return stores(self, character);
}

- (BOOL)longCharacterIsMember:(UTF32Char)character {
    if (character < FIRST_SUPPLEMENTARY) return [self characterIsMember:(unichar)character];
    return stores(self, character);
}

- (BOOL)isSupersetOfSet:(NSCharacterSet *)other {
    NSCharacterSet *mine = readable(self, _cmd, self), *theirs = readable(self, _cmd, other);
    uint64_t lacking = 0;
    for (size_t i = 0; i < WORD_COUNT; i++) lacking |= theirs->_bits[i] & ~mine->_bits[i];
    return !lacking && ranges_contain_all(&mine->_beyond, &theirs->_beyond);
}

- (NSCharacterSet *)invertedSet {
    NSCharacterSet *inverted = [new_copy(set_class, readable(self, _cmd, self)) autorelease];
    invert(inverted);
    return inverted;
}

- (BOOL)isEqual:(id)object {
    if (![object isKindOfClass:set_class]) return NO;
    NSCharacterSet *mine = readable(self, _cmd, self), *theirs = readable(self, _cmd, object);
    return memcmp(mine->_bits, theirs->_bits, sizeof _bits) == 0 &&
           ranges_equal(&mine->_beyond, &theirs->_beyond);
}

- (NSUInteger)hash {
    return text_hash(wide_text((unichar *)readable(self, _cmd, self)->_bits, sizeof _bits / 2));
}

- (id)copyWithZone:(__unused NSZone *)zone {
    if (object_getClass(self) == set_class) return [self retain];
    return new_copy(set_class, readable(self, _cmd, self));
}

- (id)mutableCopyWithZone:(__unused NSZone *)zone {
    return new_copy(mutable_set_class, readable(self, _cmd, self));
}

@end

@implementation NSMutableCharacterSet

- (void)addCharactersInRange:(NSRange)range {
    put_checked_range(self, _cmd, range, true);
}

- (void)removeCharactersInRange:(NSRange)range {
    put_checked_range(self, _cmd, range, false);
}

- (void)addCharactersInString:(NSString *)string {
    put_string(self, _cmd, string, true);
}

- (void)removeCharactersInString:(NSString *)string {
    put_string(self, _cmd, string, false);
}

- (void)formUnionWithCharacterSet:(NSCharacterSet *)other {
    other = readable(self, _cmd, other);
    for (size_t i = 0; i < WORD_COUNT; i++) _bits[i] |= other->_bits[i];
    ranges_combine(&_beyond, &other->_beyond, COMBINE_UNION);
}

- (void)formIntersectionWithCharacterSet:(NSCharacterSet *)other {
    other = readable(self, _cmd, other);
    for (size_t i = 0; i < WORD_COUNT; i++) _bits[i] &= other->_bits[i];
    ranges_combine(&_beyond, &other->_beyond, COMBINE_INTERSECTION);
}

- (void)invert {
    invert(self);
}

@end

#pragma mark Strings

/// The first character, or the last, that is in the set or out of it, as `wanted` says. It gives
/// that character's range within the text, or {NSNotFound, 0}.
static inline NSRange find_character(Text text, NSCharacterSet *set, bool wanted,
                                     NSStringCompareOptions options) {
    bool is_backwards = options & NSBackwardsSearch, asks = !is_plain(set);
    for (size_t done = 0; done < text.length;) {
        size_t index = is_backwards ? text.length - 1 - done : done;
        uint32_t character = text_at(text, index);
        if (__builtin_expect(is_surrogate(character), false)) {
            index -= is_backwards && index > 0 && code_point_at(text, index - 1) >= FIRST_SUPPLEMENTARY;
            character = code_point_at(text, index);
        }
        size_t length = character < FIRST_SUPPLEMENTARY ? 1 : 2;
        bool is_member = asks ? [set longCharacterIsMember:character] : stores(set, character);
        if (is_member == wanted) return NSMakeRange(index, length);
        if (options & NSAnchoredSearch) break;
        done += length;
    }
    return NSMakeRange(NSNotFound, 0);
}

@implementation NSString (CharacterSets)

- (NSRange)rangeOfCharacterFromSet:(NSCharacterSet *)set {
    REQUIRE_NONNULL(set);
    LOCAL_TEXT(text, self);
    return find_character(text, set, true, 0);
}

- (NSRange)rangeOfCharacterFromSet:(NSCharacterSet *)set options:(NSStringCompareOptions)options {
    return [self rangeOfCharacterFromSet:set options:options range:NSMakeRange(0, [self length])];
}

- (NSRange)rangeOfCharacterFromSet:(NSCharacterSet *)set
                           options:(NSStringCompareOptions)options
                             range:(NSRange)range {
    REQUIRE_NONNULL(set);
    LOCAL_TEXT(text, self);
    require_range(self, _cmd, range, "length", text.length);
    NSRange found = find_character(text_slice(text, range.location, range.length), set, true, options);
    if (found.length > 0) found.location += range.location;
    return found;
}

- (NSString *)stringByTrimmingCharactersInSet:(NSCharacterSet *)set {
    REQUIRE_NONNULL(set);
    LOCAL_TEXT(text, self);
    NSRange first = find_character(text, set, false, 0);
    if (first.length == 0) return @"";
    size_t end = NSMaxRange(find_character(text, set, false, NSBackwardsSearch));
    if (end - first.location == text.length) return [[self copy] autorelease];
    return [self substringWithRange:NSMakeRange(first.location, end - first.location)];
}

- (NSArray *)componentsSeparatedByCharactersInSet:(NSCharacterSet *)separators {
    REQUIRE_NONNULL(separators);
    LOCAL_TEXT(rest, self);
    LOCAL_LIST(pieces);
    for (;;) {
        NSRange found = find_character(rest, separators, true, 0);
        list_append_retained(&pieces, new_string(text_slice(rest, 0, MIN(found.location, rest.length))));
        if (found.length == 0) return array_from_list(&pieces);
        rest = text_slice(rest, NSMaxRange(found), rest.length - NSMaxRange(found));
    }
}

@end
