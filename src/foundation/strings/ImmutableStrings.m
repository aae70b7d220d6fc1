// The two forms of immutable string that are made at run time.
#include "Strings.h"

#include <stdatomic.h>
#include <stdlib.h>

/// The payload holds the length in its low 4 bits, then 7 bits for each character.
@interface NSTaggedPointerString : NSImmutableString
@end

enum { LENGTH_BITS = 4, CHARACTER_BITS = 7, MAX_TAGGED_LENGTH = 8 };

/// The units follow the object in the same allocation, with a terminator if they are ASCII.
@interface NSHeapString : NSImmutableString {
  @public
    size_t _length;
    bool _isWide;
    /// 0 until it is known.
    _Atomic(uint32_t) _hash;
    /// Made on demand, for wide text only.
    _Atomic(char *) _utf8;
}
@end

static bool strings_are_tagged;
static Class heap_string_class;

void start_tagging_strings(void) {
    heap_string_class = [NSHeapString class];
    strings_are_tagged = claim_tag(OBJC_TAG_NSString, [NSTaggedPointerString class]);
}

static NSString *tagged_string(Text text) {
    uintptr_t characters = 0;
    for (size_t i = text.length; i-- > 0;) {
        characters = characters << CHARACTER_BITS | text_at(text, i);
    }
    return _objc_makeTaggedPointer(OBJC_TAG_NSString, characters << LENGTH_BITS | text.length);
}

static NSString *new_heap_string(Text text) {
    bool is_wide = !text_is_ascii(text);
    NSHeapString *string = class_createInstance(heap_string_class, (text.length << is_wide) + 1);
    if (!string) {
        fail_fatally("out of memory: cannot allocate a string of %zu characters", text.length);
    }
    string->_length = text.length;
    string->_isWide = is_wide;
    text_copy(text, object_getIndexedIvars(string), is_wide);
    return string;
}

NSString *new_string(Text text) {
    bool fits = text.length <= MAX_TAGGED_LENGTH && text_is_ascii(text);
    return fits && strings_are_tagged ? tagged_string(text) : new_heap_string(text);
}

const char *autoreleased_utf8(Text text) {
    return [[new_heap_string(text) autorelease] UTF8String];
}

@implementation NSTaggedPointerString

- (NSUInteger)length {
    return _objc_getTaggedPointerValue(self) & ((1 << LENGTH_BITS) - 1);
}

- (Text)_textUsing:(Buffer *)scratch {
    uintptr_t characters = _objc_getTaggedPointerValue(self) >> LENGTH_BITS;
    char bytes[MAX_TAGGED_LENGTH];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = characters >> CHARACTER_BITS * i & 0x7f;
    buffer_append(scratch, ascii_text(bytes, [self length]));
    return buffer_text(scratch);
}

@end

@implementation NSHeapString

- (void)dealloc {
    // Relaxed: the last release has ordered every earlier use.
    free(atomic_load_explicit(&_utf8, memory_order_relaxed));
    [super dealloc];
}

- (NSUInteger)length {
    return _length;
}

- (Text)_textUsing:(Buffer *)scratch {
    (void)scratch;
    return (Text){object_getIndexedIvars(self), _length, _isWide};
}

- (NSUInteger)hash {
    // Relaxed: every thread would store the same value, and it publishes nothing.
    uint32_t hash = atomic_load_explicit(&_hash, memory_order_relaxed);
    if (hash) return hash;
    hash = text_hash([self _textUsing:NULL]);
    atomic_store_explicit(&_hash, hash, memory_order_relaxed);
    return hash;
}

- (const char *)UTF8String {
    if (!_isWide) return object_getIndexedIvars(self);
    // Acquire: pairs with the exchange below on another thread, and publishes the bytes.
    char *cached = atomic_load_explicit(&_utf8, memory_order_acquire);
    if (cached) return cached;
    char *bytes = text_to_utf8([self _textUsing:NULL], REFUSE_INVALID, NULL);
    if (atomic_compare_exchange_strong(&_utf8, &cached, bytes)) return bytes;
    free(bytes);
    return cached;
}

@end
