// The contents of strings, apart from any object: a view, a growable buffer, and UTF-8.
#pragma once

#include "Support.h"

#include <stdlib.h>

#pragma GCC visibility push(hidden)

/// Units that someone else owns: ASCII bytes, or UTF-16 if wide. Wide text may be all ASCII too.
typedef struct {
    const void *units;
    size_t length;
    bool is_wide;
} Text;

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

bool text_is_ascii(Text text);
bool text_equal(Text left, Text right);
uint32_t text_hash(Text text);

/// Copies the units at the given width. Text may be narrowed only if it is ASCII.
void text_copy(Text text, void *destination, bool as_wide);

typedef enum { REFUSE_INVALID, REPLACE_INVALID } InvalidInput;

/// A terminated string for the caller to free, or NULL if an unpaired surrogate was refused.
/// `size`, if given, receives the length in bytes.
char *text_to_utf8(Text text, InvalidInput policy, size_t *size);

/// Owns its units, which are ASCII until the first that is not. All zeros is an empty buffer.
typedef struct {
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

/// The range must lie within the buffer, and the text outside it.
void buffer_replace(Buffer *buffer, NSRange range, Text text);
void buffer_append(Buffer *buffer, Text text);
void buffer_append_spaces(Buffer *buffer, size_t count);
/// A value beyond Unicode becomes U+FFFD.
void buffer_append_code_point(Buffer *buffer, uint32_t code_point);
/// False if invalid bytes were refused.
bool buffer_append_utf8(Buffer *buffer, const char *bytes, size_t size, InvalidInput policy);

#pragma GCC visibility pop
