// The forms of immutable string that are made at run time.
#include "Strings.h"

#include <stdatomic.h>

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
    /// Made on demand, if the units will not serve.
    _Atomic(char *) _utf8;
}
@end

/// The units are in a block of their own, which need not be cleared first, may come from a buffer,
/// and is shared with long substrings.
@interface NSLongString : NSHeapString {
  @public
    const void *_units;
    /// The string that frees the units, or nil if this one does.
    NSLongString *_owner;
}
@end

enum { LONG_LENGTH = 2048 };

static bool strings_are_tagged;
static Class heap_string_class, long_string_class;
static atomic_bool is_started;

void start_tagging_strings(void) {
    heap_string_class = [NSHeapString class];
    long_string_class = [NSLongString class];
    strings_are_tagged = claim_tag(OBJC_TAG_NSString, [NSTaggedPointerString class]);
    is_started = true;
}

/// For callers that are not methods of strings, and so may come before `+initialize`.
static inline void require_started(void) {
    // Acquire: pairs with the store above, and publishes the variables before it.
    if (!atomic_load_explicit(&is_started, memory_order_acquire)) [NSString class];
}

static NSString *tagged_string(Text text) {
    uintptr_t characters = 0;
    for (size_t i = text.length; i-- > 0;) {
        characters = characters << CHARACTER_BITS | text_at(text, i);
    }
    return _objc_makeTaggedPointer(OBJC_TAG_NSString, characters << LENGTH_BITS | text.length);
}

static id allocate(Class class, size_t length, bool is_wide, size_t extra) {
    NSHeapString *string = class_createInstance(class, extra);
    if (!string) fail_fatally("out of memory: cannot allocate a string of %zu characters", length);
    string->_length = length;
    string->_isWide = is_wide;
    return string;
}

/// What `object_getIndexedIvars` would give, without the call.
static inline void *following_units(NSHeapString *string) {
    return &string->_utf8 + 1;
}

static NSString *new_long_string(Text text, NSLongString *owner) {
    NSLongString *string = allocate(long_string_class, text.length, text.is_wide, 0);
    string->_units = text.units;
    string->_owner = objc_retain(owner);
    return string;
}

static NSString *new_heap_string(Text text) {
    bool is_wide = !text_is_ascii(text), is_long = text.length >= LONG_LENGTH;
    size_t size = text.length << is_wide;
    NSHeapString *string =
        is_long ? nil : allocate(heap_string_class, text.length, is_wide, size + 1);
    char *units = is_long ? reallocate(NULL, size + 1, 1) : following_units(string);
    text_copy(text, units, is_wide);
    units[size] = '\0';
    return string ?: new_long_string((Text){units, text.length, is_wide}, nil);
}

NSString *new_string(Text text) {
    require_started();
    bool fits = text.length <= MAX_TAGGED_LENGTH && text_is_ascii(text);
    return fits && strings_are_tagged ? tagged_string(text) : new_heap_string(text);
}

NSString *new_string_from_buffer(Buffer *buffer) {
    Text text = buffer_text(buffer);
    if (text.length < LONG_LENGTH) return new_string(text);
    require_started();
    size_t size = text_size(text);
    // Shrinking a large block makes malloc map the next one afresh, so a little is left spare.
    bool fits = buffer->size > size && buffer->size - size <= size / 2;
    char *units = fits ? buffer->units : reallocate(buffer->units, size + 1, 1);
    units[size] = '\0';
    *buffer = (Buffer){0};
    return new_long_string((Text){units, text.length, text.is_wide}, nil);
}

NSString *new_substring(NSString *string, Text part) {
    if (part.length < LONG_LENGTH || object_getClass(string) != long_string_class) {
        return new_string(part);
    }
    // A part keeps at most four times its own size alive.
    NSLongString *owner = ((NSLongString *)string)->_owner ?: (NSLongString *)string;
    return part.length < owner->_length / 4 ? new_string(part) : new_long_string(part, owner);
}

const char *autoreleased_utf8(Text text) {
    if (text.is_wide && text.length >= LONG_LENGTH) {
        size_t size;
        char *bytes = text_to_utf8(text, REFUSE_INVALID, &size);
        return bytes ? [[NSData dataWithBytesNoCopy:bytes length:size + 1] bytes] : NULL;
    }
    // A string that only this pool knows of can hold bytes that are not ASCII.
    LOCAL_BUFFER(scratch);
    Text bytes;
    if (!text_as_utf8(&bytes, text, &scratch)) return NULL;
    return [objc_autorelease(new_heap_string(bytes)) UTF8String];
}

@implementation NSTaggedPointerString

static inline Text untag(NSString *self, uint64_t *bytes) {
    uintptr_t payload = _objc_getTaggedPointerValue(self);
    *bytes = spread_characters(payload >> LENGTH_BITS);
    return ascii_text((const char *)bytes, payload & ((1 << LENGTH_BITS) - 1));
}

SHORT_STRING_METHODS(untag)

@end

@implementation NSHeapString

static inline Text own_text(NSHeapString *self) {
    return (Text){following_units(self), self->_length, self->_isWide};
}

/// Serves for a long string too.
static inline Text stored_text(NSHeapString *self) {
    if (self->_length < LONG_LENGTH) return own_text(self);
    return (Text){((NSLongString *)self)->_units, self->_length, self->_isWide};
}

- (void)dealloc {
    if (_length >= LONG_LENGTH) {
        NSLongString *string = (NSLongString *)self;
        string->_owner ? objc_release(string->_owner) : free((void *)string->_units);
    }
    // Relaxed: the last release has ordered every earlier use.
    char *utf8 = atomic_load_explicit(&_utf8, memory_order_relaxed);
    if (utf8) free(utf8);
    [super dealloc];
}

- (NSUInteger)length {
    return _length;
}

- (unichar)characterAtIndex:(NSUInteger)index {
    return checked_unit(self, _cmd, own_text(self), index);
}

- (Text)_textUsing:(__unused Buffer *)scratch {
    return own_text(self);
}

- (NSUInteger)hash {
    return remembered_hash(self, &_hash);
}

/// The keys of dictionaries are mostly of this form.
- (BOOL)isEqual:(id)object {
    if (object_getClass(object) != heap_string_class) return [self isEqualToString:object];
    NSHeapString *other = object;
    // If the lengths are the same, this one is not long either.
    return _length == other->_length && text_equal(own_text(self), own_text(other));
}

- (void)getCharacters:(unichar *)characters range:(NSRange)range {
    require_range(self, _cmd, range, "length", _length);
    Text part = text_slice(stored_text(self), range.location, range.length);
    if (!part.is_wide || part.length == 0) return text_copy(part, characters, true);
    memcpy(characters, part.units, text_size(part));
}

- (NSRange)rangeOfComposedCharacterSequenceAtIndex:(NSUInteger)index {
    if (__builtin_expect(!_isWide && index < _length, true)) return NSMakeRange(index, 1);
    return composed_character_at(self, _cmd, stored_text(self), index);
}

static const char *remembered_utf8(NSHeapString *self) {
    // Acquire: pairs with the exchange below on another thread, and publishes the bytes.
    char *cached = atomic_load_explicit(&self->_utf8, memory_order_acquire);
    if (cached) return cached;
    char *bytes = text_to_utf8(stored_text(self), REFUSE_INVALID, NULL);
    if (atomic_compare_exchange_strong(&self->_utf8, &cached, bytes)) return bytes;
    free(bytes);
    return cached;
}

- (const char *)UTF8String {
    return _isWide ? remembered_utf8(self) : following_units(self);
}

@end

@implementation NSLongString

- (unichar)characterAtIndex:(NSUInteger)index {
    return checked_unit(self, _cmd, (Text){_units, _length, _isWide}, index);
}

- (Text)_textUsing:(__unused Buffer *)scratch {
    return (Text){_units, _length, _isWide};
}

- (const char *)UTF8String {
    return _isWide || ((const char *)_units)[_length] ? remembered_utf8(self) : _units;
}

@end
