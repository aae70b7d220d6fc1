#include "Ranges.h"
#include "Strings.h"
#include "codecs/Codecs.h"
#include "collections/Arrays.h"

enum { WORD_COUNT = FIRST_SUPPLEMENTARY / 64 };

@interface NSCharacterSet () {
  @package
    /// A bit for each character up to U+FFFF. Each word past those that are stored is `_rest`.
    uint64_t *_words, _rest;
    size_t _wordCount;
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

static inline uint64_t word_at(NSCharacterSet *set, size_t index) {
    return index < set->_wordCount ? set->_words[index] : set->_rest;
}

static void store_words(NSCharacterSet *set, size_t count) {
    if (count <= set->_wordCount) return;
    count = least(greatest(count, 2 * set->_wordCount), WORD_COUNT);
    set->_words = reallocate(set->_words, count, sizeof(uint64_t));
    memset(set->_words + set->_wordCount, (uint8_t)set->_rest,
           (count - set->_wordCount) * sizeof(uint64_t));
    set->_wordCount = count;
}

static inline bool stores(NSCharacterSet *set, uint32_t character) {
    if (character >= FIRST_SUPPLEMENTARY) {
        return ranges_contain(&set->_beyond, NSMakeRange(character, 1));
    }
    return word_at(set, character / 64) >> character % 64 & 1;
}

static void put_range(NSCharacterSet *set, NSRange range, bool is_member) {
    size_t end = least(NSMaxRange(range), (size_t)FIRST_SUPPLEMENTARY);
    if (range.location < end) store_words(set, (end + 63) / 64);
    for (size_t next = range.location; next < end; next = (next | 63) + 1) {
        uint64_t mask = (end - next >= 64 ? ~0UL : (1UL << (end - next)) - 1) << next % 64;
        uint64_t *word = &set->_words[next / 64];
        *word = is_member ? *word | mask : *word & ~mask;
    }
    if (NSMaxRange(range) <= FIRST_SUPPLEMENTARY) return;
    size_t start = greatest(range.location, end);
    (is_member ? ranges_add : ranges_remove)(&set->_beyond,
                                             NSMakeRange(start, NSMaxRange(range) - start));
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
        if (stores(self, character) != is_member) {
            put_range(self, NSMakeRange(character, 1), is_member);
        }
        i += character >= FIRST_SUPPLEMENTARY;
    }
}

/// The set itself if its ivars can be read, and otherwise one with the same members.
static NSCharacterSet *readable(id self, SEL _cmd, NSCharacterSet *set) {
    REQUIRE_NONNULL(set);
    if (is_plain(set)) return set;
    NSCharacterSet *plain = [[NSCharacterSet new] autorelease];
    for (uint32_t character = 0; character < CODE_POINT_COUNT; character++) {
        if ([set longCharacterIsMember:character]) {
            put_range(plain, NSMakeRange(character, 1), true);
        }
    }
    return plain;
}

static id new_copy(Class class, NSCharacterSet *plain) {
    NSCharacterSet *copy = [class new];
    copy->_rest = plain->_rest;
    store_words(copy, plain->_wordCount);
    for (size_t i = 0; i < plain->_wordCount; i++) copy->_words[i] = plain->_words[i];
    ranges_copy(&copy->_beyond, &plain->_beyond);
    return copy;
}

static void invert(NSCharacterSet *set) {
    for (size_t i = 0, count = set->_wordCount; i < count; i++) set->_words[i] = ~set->_words[i];
    set->_rest = ~set->_rest;
    NSRange all = {FIRST_SUPPLEMENTARY, CODE_POINT_COUNT - FIRST_SUPPLEMENTARY};
    ranges_combine(&set->_beyond, &(Ranges){.all = &all, .count = 1}, COMBINE_EITHER);
}

/// Makes a standard set on first use. `lists` ends with NULL.
static id standard_set(Class class, _Atomic(NSCharacterSet *) *slot,
                       const CodePoints *const *lists) {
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
    free(_words);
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
    for (size_t i = 0; i < WORD_COUNT; i++) lacking |= word_at(theirs, i) & ~word_at(mine, i);
    return !lacking && ranges_contain_all(&mine->_beyond, &theirs->_beyond);
}

- (NSCharacterSet *)invertedSet {
    NSCharacterSet *inverted = [new_copy(set_class, readable(self, _cmd, self)) autorelease];
    invert(inverted);
    return inverted;
}

- (BOOL)isEqual:(id)object {
    return [object isKindOfClass:set_class] && [self isSupersetOfSet:object] &&
           [object isSupersetOfSet:self];
}

- (NSUInteger)hash {
    NSCharacterSet *plain = readable(self, _cmd, self);
    NSUInteger hash = plain->_beyond.total;
    for (size_t i = 0; i < WORD_COUNT; i++) hash = hash * 31 + word_at(plain, i);
    return hash;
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

static void combine(NSCharacterSet *self, NSCharacterSet *other, Combination how) {
    store_words(self, other->_wordCount);
    bool is_union = how == COMBINE_UNION;
    for (size_t i = 0, count = self->_wordCount; i < count; i++) {
        uint64_t mine = self->_words[i], theirs = word_at(other, i);
        self->_words[i] = is_union ? mine | theirs : mine & theirs;
    }
    self->_rest = is_union ? self->_rest | other->_rest : self->_rest & other->_rest;
    ranges_combine(&self->_beyond, &other->_beyond, how);
}

- (void)formUnionWithCharacterSet:(NSCharacterSet *)other {
    combine(self, readable(self, _cmd, other), COMBINE_UNION);
}

- (void)formIntersectionWithCharacterSet:(NSCharacterSet *)other {
    combine(self, readable(self, _cmd, other), COMBINE_INTERSECTION);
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
    size_t done = 0;
    // A tighter loop for the usual search, as far as the first surrogate.
    for (; options == 0 && !asks && done < text.length; done++) {
        unichar unit = text_at(text, done);
        if (stores(set, unit) == wanted || is_surrogate(unit)) break;
    }
    while (done < text.length) {
        size_t index = is_backwards ? text.length - 1 - done : done;
        uint32_t character = text_at(text, index);
        if (__builtin_expect(is_surrogate(character), false)) {
            index -=
                is_backwards && index > 0 && code_point_at(text, index - 1) >= FIRST_SUPPLEMENTARY;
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
    NSRange found =
        find_character(text_slice(text, range.location, range.length), set, true, options);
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
    return objc_autorelease(
        new_substring(self, text_slice(text, first.location, end - first.location)));
}

- (NSArray *)componentsSeparatedByCharactersInSet:(NSCharacterSet *)separators {
    REQUIRE_NONNULL(separators);
    LOCAL_TEXT(rest, self);
    LOCAL_LIST(pieces);
    for (;;) {
        NSRange found = find_character(rest, separators, true, 0);
        list_append_retained(&pieces,
                             new_string(text_slice(rest, 0, least(found.location, rest.length))));
        if (found.length == 0) return array_from_list(&pieces);
        rest = text_slice(rest, NSMaxRange(found), rest.length - NSMaxRange(found));
    }
}

@end
