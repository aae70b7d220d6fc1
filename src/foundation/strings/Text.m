#include "Text.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_HIGH_SURROGATE = 0xd800,
    FIRST_LOW_SURROGATE = 0xdc00,
    LAST_SURROGATE = 0xdfff,
    FIRST_SUPPLEMENTARY = 0x10000,
    LAST_CODE_POINT = 0x10ffff,
    REPLACEMENT_CHARACTER = 0xfffd,
};

static bool is_surrogate(uint32_t value) {
    return value >= FIRST_HIGH_SURROGATE && value <= LAST_SURROGATE;
}

bool text_is_ascii(Text text) {
    for (size_t i = 0; text.is_wide && i < text.length; i++) {
        if (text_at(text, i) > 0x7f) return false;
    }
    return true;
}

bool text_equal(Text left, Text right) {
    if (left.length != right.length) return false;
    if (left.is_wide == right.is_wide) return memcmp(left.units, right.units, text_size(left)) == 0;
    for (size_t i = 0; i < left.length; i++) {
        if (text_at(left, i) != text_at(right, i)) return false;
    }
    return true;
}

/// FNV-1a over the units, so that the width does not matter.
uint32_t text_hash(Text text) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < text.length; i++) hash = (hash ^ text_at(text, i)) * 0x100000001b3;
    return (uint32_t)(hash ^ hash >> 32);
}

void text_copy(Text text, void *destination, bool as_wide) {
    if (text.length == 0) return;
    if (text.is_wide == as_wide) {
        memcpy(destination, text.units, text_size(text));
    } else if (as_wide) {
        for (size_t i = 0; i < text.length; i++) ((unichar *)destination)[i] = text_at(text, i);
    } else {
        for (size_t i = 0; i < text.length; i++) ((char *)destination)[i] = (char)text_at(text, i);
    }
}

#pragma mark Buffers

/// Makes room for `length` units, at least doubling so that appends take amortised constant time.
static void reserve(Buffer *buffer, size_t length, bool as_wide) {
    if (length > NSIntegerMax / 4) fail_fatally("a string of %zu characters is too long", length);
    size_t needed = length << as_wide;
    if (needed > buffer->size) {
        size_t size = needed > 2 * buffer->size ? needed : 2 * buffer->size;
        void *units = reallocate(buffer->is_on_heap ? buffer->units : NULL, size, 1);
        if (!buffer->is_on_heap) text_copy(buffer_text(buffer), units, buffer->is_wide);
        *buffer = (Buffer){units, buffer->length, size, buffer->is_wide, .is_on_heap = true};
    }
    if (as_wide && !buffer->is_wide) {
        // In place, so from the end.
        for (size_t i = buffer->length; i-- > 0;) {
            ((unichar *)buffer->units)[i] = ((uint8_t *)buffer->units)[i];
        }
        buffer->is_wide = true;
    }
}

/// Resizes the range to `length` units, and returns where to write them.
static void *open_gap(Buffer *buffer, NSRange range, size_t length, bool as_wide) {
    size_t tail = buffer->length - range.location - range.length;
    size_t kept = buffer->length - range.length;
    size_t total = length > SIZE_MAX - kept ? SIZE_MAX : kept + length;
    reserve(buffer, total > buffer->length ? total : buffer->length, as_wide);
    char *gap = (char *)buffer->units + (range.location << as_wide);
    if (tail) memmove(gap + (length << as_wide), gap + (range.length << as_wide), tail << as_wide);
    buffer->length = total;
    return gap;
}

void buffer_replace(Buffer *buffer, NSRange range, Text text) {
    if (range.length == 0 && text.length == 0) return;
    bool as_wide = buffer->is_wide || !text_is_ascii(text);
    text_copy(text, open_gap(buffer, range, text.length, as_wide), as_wide);
}

void buffer_append(Buffer *buffer, Text text) {
    buffer_replace(buffer, NSMakeRange(buffer->length, 0), text);
}

void buffer_append_spaces(Buffer *buffer, size_t count) {
    while (count-- > 0) buffer_append(buffer, ascii_text(" ", 1));
}

void buffer_append_code_point(Buffer *buffer, uint32_t code_point) {
    if (code_point > LAST_CODE_POINT) code_point = REPLACEMENT_CHARACTER;
    if (code_point < FIRST_SUPPLEMENTARY) {
        buffer_append(buffer, wide_text(&(unichar){(unichar)code_point}, 1));
    } else {
        uint32_t offset = code_point - FIRST_SUPPLEMENTARY;
        unichar pair[] = {FIRST_HIGH_SURROGATE + (offset >> 10),
                          FIRST_LOW_SURROGATE + (offset & 0x3ff)};
        buffer_append(buffer, wide_text(pair, 2));
    }
}

#pragma mark UTF-8

// The C library's converters will not do here: they depend on the locale or allocate.

/// Decodes one sequence of two to four bytes, and returns its size, or 0 if it is invalid.
static size_t decode_sequence(const uint8_t *bytes, size_t available, uint32_t *code_point) {
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = FIRST_SUPPLEMENTARY};
    // The first byte begins with as many ones as the sequence has bytes.
    size_t size = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    if (size < 2 || size > 4 || size > available) return 0;
    uint32_t value = bytes[0] & 0x7f >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    *code_point = value;
    return value < smallest[size] || value > LAST_CODE_POINT || is_surrogate(value) ? 0 : size;
}

bool buffer_append_utf8(Buffer *buffer, const char *bytes, size_t size, InvalidInput policy) {
    for (const char *end = bytes + size; bytes < end;) {
        const char *run = bytes;
        while (bytes < end && (uint8_t)*bytes <= 0x7f) bytes++;
        buffer_append(buffer, ascii_text(run, (size_t)(bytes - run)));
        if (bytes == end) break;
        uint32_t code_point = 0;
        size_t used = decode_sequence((const uint8_t *)bytes, (size_t)(end - bytes), &code_point);
        if (used == 0 && policy == REFUSE_INVALID) return false;
        buffer_append_code_point(buffer, used ? code_point : REPLACEMENT_CHARACTER);
        bytes += used ?: 1;
    }
    return true;
}

/// The code point at `*index`, which moves past it. An unpaired surrogate is returned as it is.
static uint32_t next_code_point(Text text, size_t *index) {
    uint32_t high = text_at(text, (*index)++);
    if (!is_surrogate(high) || high >= FIRST_LOW_SURROGATE || *index == text.length) return high;
    uint32_t low = text_at(text, *index);
    if (!is_surrogate(low) || low < FIRST_LOW_SURROGATE) return high;
    ++*index;
    return FIRST_SUPPLEMENTARY + ((high - FIRST_HIGH_SURROGATE) << 10) +
           (low - FIRST_LOW_SURROGATE);
}

static char *encode(uint32_t code_point, char *next) {
    static const uint8_t lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    int trailing =
        (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= FIRST_SUPPLEMENTARY);
    *next++ = (char)(lead[trailing] | code_point >> 6 * trailing);
    while (trailing-- > 0) *next++ = (char)(0x80 | (code_point >> 6 * trailing & 0x3f));
    return next;
}

char *text_to_utf8(Text text, InvalidInput policy, size_t *size) {
    size_t most_bytes_per_unit = text.is_wide ? 3 : 1;
    char *bytes = reallocate(NULL, text.length + 1, most_bytes_per_unit), *next = bytes;
    for (size_t index = 0; index < text.length;) {
        uint32_t code_point = next_code_point(text, &index);
        if (is_surrogate(code_point) && policy == REFUSE_INVALID) {
            free(bytes);
            return NULL;
        }
        next = encode(is_surrogate(code_point) ? REPLACEMENT_CHARACTER : code_point, next);
    }
    *next = '\0';
    if (size) *size = (size_t)(next - bytes);
    return bytes;
}
