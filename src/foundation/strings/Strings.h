// What the string classes know of each other.
#pragma once

#include "Text.h"

#include <stdatomic.h>

@interface NSString ()
/// Where every initialiser ends up.
- (instancetype)_initWithText:(Text)text;
/// The contents, which are written to `scratch`, a new LOCAL_BUFFER, if they are not in memory
/// already. They are valid until the string or the buffer changes.
- (Text)_textUsing:(Buffer *)scratch;
@end

/// The forms that the library itself defines, whose contents never change. Each overrides
/// `_textUsing:`, `length` and `characterAtIndex:`.
@interface NSImmutableString : NSString
@end

#pragma GCC visibility push(hidden)

/// Lets short strings be tagged from now on, if they can be.
void start_tagging_strings(void);

/// An immutable string that the caller owns: tagged if it fits, and otherwise on the heap.
NSString *new_string(Text text) __attribute__((ns_returns_retained));

/// The same, but it may take the buffer's memory and leave it empty.
NSString *new_string_from_buffer(Buffer *buffer) __attribute__((ns_returns_retained));
/// The same, for a part of a string's text, which it may share.
NSString *new_substring(NSString *string, Text part) __attribute__((ns_returns_retained));

/// `_initWithText:`, for text that may be all of `scratch`, whose memory it may then take.
id initialize_string(NSString *self, Text text, Buffer *scratch);

/// `rangeOfComposedCharacterSequenceAtIndex:`, for a string whose text is at hand.
NSRange composed_character_at(id self, SEL _cmd, Text text, NSUInteger index);

/// UTF-8 that lasts until the current pool is popped, or NULL if the text has no such form.
const char *autoreleased_utf8(Text text);

/// Appends what `stringWithFormat:` would make.
void buffer_append_format(Buffer *buffer, NSString *format, va_list arguments);

#pragma GCC visibility pop

/// Declares the text of a string that is not nil. They last for the scope, or until it changes.
#define LOCAL_TEXT(name, string)  \
    LOCAL_BUFFER(name##_scratch); \
    Text name = [string _textUsing:&name##_scratch]

static inline bool is_space(unichar unit) {
    return unit == ' ' || (unit >= '\t' && unit <= '\r');
}

/// Autoreleased and immutable.
static inline NSString *string_from_text(Text text) {
    return objc_autorelease(new_string(text));
}

static inline NSString *string_from_buffer(Buffer *buffer) {
    return objc_autorelease(new_string_from_buffer(buffer));
}

/// nil appends nothing.
static inline void buffer_append_string(Buffer *buffer, NSString *string) {
    if (!string) return;
    LOCAL_TEXT(text, string);
    buffer_append(buffer, text);
}

/// The unit at `index`, or an exception in the name of the method.
static inline unichar checked_unit(id self, SEL _cmd, Text text, NSUInteger index) {
    if (index >= text.length) FAIL_RANGE("index %lu is beyond the length %zu", index, text.length);
    return text_at(text, index);
}

/// The hash of a string whose text is in memory. `known` is 0 until it has been worked out.
static inline uint32_t remembered_hash(NSString *string, _Atomic(uint32_t) *known) {
    // Relaxed: every thread would store the same value, and it publishes nothing.
    uint32_t hash = atomic_load_explicit(known, memory_order_relaxed);
    if (hash) return hash;
    hash = text_hash([string _textUsing:NULL]);
    atomic_store_explicit(known, hash, memory_order_relaxed);
    return hash;
}

/// Moves eight characters of 7 bits each into a byte each.
static inline uint64_t spread_characters(uint64_t bits) {
    bits = (bits & 0xfffffff) | (bits << 4 & 0x0fffffff00000000);
    bits = (bits & 0x00003fff00003fff) | (bits << 2 & 0x3fff00003fff0000);
    return (bits & 0x007f007f007f007f) | (bits << 1 & 0x7f007f007f007f00);
}

/// The methods of a tagged string. `untag` puts its text into a word, and returns that text.
#define SHORT_STRING_METHODS(untag)                                              \
    -(NSUInteger)length {                                                        \
        return untag(self, &(uint64_t){0}).length;                               \
    }                                                                            \
    -(unichar)characterAtIndex:(NSUInteger)index {                               \
        return checked_unit(self, _cmd, untag(self, &(uint64_t){0}), index);     \
    }                                                                            \
    -(NSUInteger)hash {                                                          \
        return text_hash(untag(self, &(uint64_t){0}));                           \
    }                                                                            \
    -(Text)_textUsing:(Buffer *)scratch {                                        \
        uint64_t bytes;                                                          \
        size_t length = untag(self, &bytes).length;                              \
        return ascii_text(memcpy(scratch->units, &bytes, sizeof bytes), length); \
    }
