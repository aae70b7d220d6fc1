// The contents of strings, apart from any object: a view, a growable buffer, and UTF-8.
#pragma once

#include "Support.h"

#include <stdlib.h>

#pragma GCC visibility push(hidden)

/// Units that someone else owns: ASCII bytes, or UTF-16 if wide. Wide text may be all ASCII too.
/// It is two words, so that it is passed and returned in registers.
typedef struct {
    const void *units;
    size_t length : 63;
    bool is_wide : 1;
} Text;

/// `MIN` and `MAX` cannot take a bit-field.
static inline size_t least(size_t left, size_t right) {
    return left < right ? left : right;
}

static inline size_t greatest(size_t left, size_t right) {
    return left > right ? left : right;
}

static inline Text ascii_text(const char *bytes, size_t length) {
    return (Text){bytes, length, false};
}

static inline Text wide_text(const unichar *units, size_t length) {
    return (Text){units, length, true};
}

static inline size_t text_size(Text text) {
    return text.length << text.is_wide;
}

static inline unichar text_at(Text text, size_t index) {
    return text.is_wide ? ((const unichar *)text.units)[index]
                        : ((const uint8_t *)text.units)[index];
}

static inline Text text_slice(Text text, size_t start, size_t length) {
    return (Text){(const char *)text.units + (start << text.is_wide), length, text.is_wide};
}

enum {
    FIRST_HIGH_SURROGATE = 0xd800,
    FIRST_LOW_SURROGATE = 0xdc00,
    FIRST_SUPPLEMENTARY = 0x10000,
    CODE_POINT_COUNT = 0x110000,
};

static inline bool is_surrogate(uint32_t value) {
    return value >> 11 == FIRST_HIGH_SURROGATE >> 11;
}

/// The character that starts at `index`. Any other surrogate is returned as it is.
static inline uint32_t code_point_at(Text text, size_t index) {
    uint32_t unit = text_at(text, index), high = unit - FIRST_HIGH_SURROGATE;
    if (high >= 0x400 || index + 1 == text.length) return unit;
    uint32_t low = text_at(text, index + 1) - FIRST_LOW_SURROGATE;
    return low < 0x400 ? FIRST_SUPPLEMENTARY + (high << 10) + low : unit;
}

bool bytes_are_ascii(const uint8_t *bytes, size_t size);
bool units_are_ascii(const unichar *units, size_t length);

static inline bool text_is_ascii(Text text) {
    return !text.is_wide || units_are_ascii(text.units, text.length);
}

/// How many units at the start are the same.
size_t text_shared_length(Text left, Text right);

static inline bool text_equal(Text left, Text right) {
    if (left.length != right.length) return false;
    if (left.is_wide != right.is_wide) return text_shared_length(left, right) == left.length;
    return memcmp(left.units, right.units, text_size(left)) == 0;
}

uint32_t text_hash(Text text);

/// Copies the units at the given width. Text may be narrowed only if it is ASCII.
void text_copy(Text text, void *destination, bool as_wide);

typedef enum { REFUSE_INVALID, REPLACE_INVALID } InvalidInput;

/// A terminated string for the caller to free, or NULL if an unpaired surrogate was refused.
/// `size`, if given, receives the length in bytes.
char *text_to_utf8(Text text, InvalidInput policy, size_t *size);

/// Owns its units, which are ASCII until the first that is not. All zeros is an empty buffer.
typedef struct Buffer {
    void *units;
    size_t length;
    size_t size;
    bool is_wide;
    bool is_on_heap;
} Buffer;

static inline void buffer_free(Buffer *buffer) {
    if (buffer->is_on_heap) free(buffer->units);
}

/// Declares a buffer that stays off the heap while it is short, and is freed with its scope.
#define LOCAL_BUFFER(name)                                                                         \
    unichar name##_storage[128];                                                                   \
    __attribute__((cleanup(buffer_free))) Buffer name = {name##_storage, 0, sizeof name##_storage, \
                                                         false, false}

static inline Text buffer_text(const Buffer *buffer) {
    return (Text){buffer->units ?: (const void *)u"", buffer->length, buffer->is_wide};
}

/// Makes room for `length` units in all, which is no fewer than it has. A wide buffer must stay so.
void buffer_reserve(Buffer *buffer, size_t length, bool as_wide);

/// Adds units at that width, and returns where to write them.
static inline void *buffer_extend(Buffer *buffer, size_t count, bool as_wide) {
    size_t start = buffer->length;
    if (as_wide != buffer->is_wide || (start + count) << as_wide > buffer->size) {
        buffer_reserve(buffer, start + count, as_wide);
    }
    buffer->length = start + count;
    return (char *)buffer->units + (start << as_wide);
}

/// The range must lie within the buffer, and the text outside it.
void buffer_replace(Buffer *buffer, NSRange range, Text text);

/// The text must lie outside the buffer.
static inline void buffer_append(Buffer *buffer, Text text) {
    if (text.length == 0) return;
    bool as_wide = buffer->is_wide || !text_is_ascii(text);
    void *end = buffer_extend(buffer, text.length, as_wide);
    if (text.is_wide == as_wide) {
        memcpy(end, text.units, text_size(text));
    } else {
        text_copy(text, end, as_wide);
    }
}

static inline void buffer_append_unit(Buffer *buffer, unichar unit) {
    if (buffer->is_wide || unit > 0x7f) {
        *(unichar *)buffer_extend(buffer, 1, true) = unit;
    } else {
        *(char *)buffer_extend(buffer, 1, false) = (char)unit;
    }
}

void buffer_append_repeated(Buffer *buffer, char character, size_t count);
/// A value beyond Unicode becomes U+FFFD.
void buffer_append_code_point(Buffer *buffer, uint32_t code_point);

/// These use the empty buffer if the units have to change.
Text text_widened(Text text, Buffer *empty);
/// False if an unpaired surrogate was refused. `bytes` is narrow, but need not be ASCII.
bool text_as_utf8(Text *bytes, Text text, Buffer *empty);
/// False if invalid bytes were refused.
bool text_from_utf8(Text *text, const char *bytes, size_t size, InvalidInput policy, Buffer *empty);

#pragma GCC visibility pop
