// The two forms of string that clang emits for a literal.
#include "Strings.h"

#include <stdatomic.h>
#include <stdlib.h>

#pragma mark UTF-8 that lasts

typedef struct Conversion {
    const struct Conversion *next;
    const NSString *literal;
    const char *utf8;
} Conversion;

enum { BUCKET_BITS = 10 };

/// Programs keep a literal's UTF8String for good, so one that had to be converted is kept here.
/// The table holds only the program's literals, and takes no lock, so a fork cannot hurt it.
static _Atomic(const Conversion *) conversions[1 << BUCKET_BITS];

static const char *lasting_utf8(NSString *literal) {
    _Atomic(const Conversion *) *bucket =
        &conversions[(uintptr_t)literal * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
    // Acquire: pairs with the exchange below on another thread, and publishes the entries.
    const Conversion *first = atomic_load_explicit(bucket, memory_order_acquire);
    for (const Conversion *known = first; known; known = known->next) {
        if (known->literal == literal) return known->utf8;
    }
    LOCAL_BUFFER(scratch);
    Conversion *added = reallocate(NULL, 1, sizeof *added);
    *added = (Conversion){first, literal,
                          text_to_utf8([literal _textUsing:&scratch], REFUSE_INVALID, NULL)};
    // Threads that race may each add the literal, which does no harm.
    while (!atomic_compare_exchange_weak(bucket, &added->next, added)) continue;
    return added->utf8;
}

#pragma mark Up to 8 ASCII characters

/// Bits 0-2 are the tag, 3-7 the length, and the characters run down from bit 63, 7 bits each.
@interface NSTinyString : NSImmutableString
@end

enum { TINY_TAG = 4 };

void register_tiny_strings(void) {
    objc_registerSmallObjectClass_np((Class)objc_getRequiredClass("NSTinyString"), TINY_TAG);
}

@implementation NSTinyString

static inline Text untag(NSString *self, uint64_t *bytes) {
    *bytes = __builtin_bswap64(spread_characters((uintptr_t)self >> 8));
    return ascii_text((const char *)bytes, (uintptr_t)self >> 3 & 0x1f);
}

SHORT_STRING_METHODS(untag)

- (const char *)UTF8String {
    return lasting_utf8(self);
}

@end

#pragma mark Everything else

enum { ENCODING_MASK = 3, ENCODING_UTF16 = 2 };

@implementation NSConstantString {
    uint32_t _flags;
    uint32_t _length;
    uint32_t _size;
    /// The compiler leaves this 0, in memory that can be written.
    _Atomic(uint32_t) _hash;
    const void *_units;
}

+ (instancetype)allocWithZone:(NSZone *)zone {
    return (id)[NSString allocWithZone:zone];
}

- (NSUInteger)length {
    return _length;
}

static inline Text literal_text(NSConstantString *self) {
    return (Text){self->_units, self->_length, (self->_flags & ENCODING_MASK) == ENCODING_UTF16};
}

- (unichar)characterAtIndex:(NSUInteger)index {
    return checked_unit(self, _cmd, literal_text(self), index);
}

- (Text)_textUsing:(__unused Buffer *)scratch {
    return literal_text(self);
}

- (NSUInteger)hash {
    return remembered_hash(self, &_hash);
}

- (const char *)UTF8String {
    return literal_text(self).is_wide ? lasting_utf8(self) : _units;
}

- (id)copyWithZone:(NSZone *)zone {
    (void)zone;
    return self;
}

@end
