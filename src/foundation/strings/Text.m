#include "Text.h"

#include "codecs/Codecs.h"

#include <string.h>

// The loop over a block has no exit, so that it becomes vector code.
enum { BLOCK = 64 };

bool bytes_are_ascii(const uint8_t *bytes, size_t size) {
    uint8_t bits = 0;
    for (; size >= BLOCK; size -= BLOCK) {
        for (size_t i = 0; i < BLOCK; i++) bits |= *bytes++;
        if (bits > 0x7f) return false;
    }
    for (size_t i = 0; i < size; i++) bits |= bytes[i];
    return bits <= 0x7f;
}

/// Wide text seldom is, so it is read with an early exit.
bool units_are_ascii(const unichar *units, size_t length) {
    size_t index = 0;
    for (; length - index >= 4; index += 4) {
        uint64_t four;
        memcpy(&four, units + index, sizeof four);
        if (four & 0xff80ff80ff80ff80) return false;
    }
    while (index < length && units[index] <= 0x7f) index++;
    return index == length;
}

/// Four units, at the width of UTF-16.
static inline uint64_t four_units(Text text, size_t index) {
    uint64_t units = 0;
    if (text.is_wide) {
        memcpy(&units, (const unichar *)text.units + index, 8);
        return units;
    }
    memcpy(&units, (const char *)text.units + index, 4);
    units = (units | units << 16) & 0x0000ffff0000ffff;
    return (units | units << 8) & 0x00ff00ff00ff00ff;
}

size_t text_shared_length(Text left, Text right) {
    size_t length = 0, most = least(left.length, right.length);
    for (; most - length >= 4; length += 4) {
        uint64_t differences = four_units(left, length) ^ four_units(right, length);
        if (differences) return length + (size_t)__builtin_ctzl(differences) / 16;
    }
    while (length < most && text_at(left, length) == text_at(right, length)) length++;
    return length;
}

static inline uint64_t mix(uint64_t left, uint64_t right) {
    unsigned __int128 product = (unsigned __int128)(left ^ 0xa0761d6478bd642f) *
                                (right ^ 0xe7037ed1a0b428db);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/// Of the units as UTF-16, so that the width does not matter.
uint32_t text_hash(Text text) {
    uint64_t hash = text.length, rest = 0;
    size_t index = 0;
    for (; text.length - index >= 8; index += 8) {
        hash = mix(four_units(text, index), four_units(text, index + 4) ^ hash);
    }
    if (text.length - index >= 4) {
        hash ^= four_units(text, index) * 0x9e3779b97f4a7c15;
        index += 4;
    }
    for (; index < text.length; index++) rest = rest << 16 | text_at(text, index);
    hash = mix(rest, hash);
    return (uint32_t)(hash ^ hash >> 32);
}

void text_copy(Text text, void *destination, bool as_wide) {
    if (text.length == 0) return;
    if (text.is_wide == as_wide) {
        memcpy(destination, text.units, text_size(text));
    } else if (as_wide) {
        const uint8_t *bytes = text.units;
        for (size_t i = 0; i < text.length; i++) ((unichar *)destination)[i] = bytes[i];
    } else {
        const unichar *units = text.units;
        for (size_t i = 0; i < text.length; i++) ((char *)destination)[i] = (char)units[i];
    }
}

#pragma mark Buffers

void buffer_reserve(Buffer *buffer, size_t length, bool as_wide) {
    if (length > NSIntegerMax / 4) fail_fatally("a string of %zu characters is too long", length);
    size_t needed = length << as_wide;
    if (needed > buffer->size) {
        // At least doubling, so that appends take amortised constant time. The byte beyond lets a
        // string that takes the units over end them with a zero.
        size_t size = greatest(greatest(needed + 1, 2 * buffer->size), 56UL);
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

void buffer_replace(Buffer *buffer, NSRange range, Text text) {
    if (range.length == 0 && text.length == 0) return;
    bool wide = buffer->is_wide || !text_is_ascii(text);
    size_t tail = buffer->length - NSMaxRange(range);
    size_t total = buffer->length - range.length + text.length;
    buffer_reserve(buffer, greatest(total, buffer->length), wide);
    char *gap = (char *)buffer->units + (range.location << wide);
    if (tail) memmove(gap + (text.length << wide), gap + (range.length << wide), tail << wide);
    buffer->length = total;
    text_copy(text, gap, wide);
}

void buffer_append_repeated(Buffer *buffer, char character, size_t count) {
    while (count-- > 0) buffer_append_unit(buffer, (unichar)character);
}

void buffer_append_code_point(Buffer *buffer, uint32_t code_point) {
    if (code_point >= CODE_POINT_COUNT) code_point = 0xfffd;
    if (code_point < FIRST_SUPPLEMENTARY) {
        buffer_append_unit(buffer, (unichar)code_point);
    } else {
        uint32_t offset = code_point - FIRST_SUPPLEMENTARY;
        buffer_append_unit(buffer, FIRST_HIGH_SURROGATE + (offset >> 10));
        buffer_append_unit(buffer, FIRST_LOW_SURROGATE + (offset & 0x3ff));
    }
}

Text text_widened(Text text, Buffer *empty) {
    if (text.is_wide) return text;
    buffer_reserve(empty, text.length, true);
    buffer_append(empty, text);
    return buffer_text(empty);
}

#pragma mark UTF-8

bool text_from_utf8(Text *text, const char *bytes, size_t size, InvalidInput policy,
                    Buffer *empty) {
    *text = ascii_text(bytes, size);
    if (bytes_are_ascii(text->units, size)) return true;
    buffer_reserve(empty, size, true);
    ssize_t length = utf8_decode(bytes, size, empty->units, policy == REPLACE_INVALID);
    if (length < 0) return false;
    empty->length = (size_t)length;
    *text = buffer_text(empty);
    return true;
}

bool text_as_utf8(Text *bytes, Text text, Buffer *empty) {
    *bytes = text;
    if (!text.is_wide) return true;
    char *room = buffer_extend(empty, 3 * text.length, false);
    ssize_t size = utf8_encode(text.units, text.length, room, false);
    if (size >= 0) *bytes = ascii_text(room, (size_t)size);
    return size >= 0;
}

char *text_to_utf8(Text text, InvalidInput policy, size_t *size) {
    char *bytes = reallocate(NULL, text.length + 1, text.is_wide ? 3 : 1);
    ssize_t used = (ssize_t)text.length;
    if (text.is_wide) {
        used = utf8_encode(text.units, text.length, bytes, policy == REPLACE_INVALID);
    } else {
        text_copy(text, bytes, false);
    }
    if (used < 0) {
        free(bytes);
        return NULL;
    }
    bytes[used] = '\0';
    if (size) *size = (size_t)used;
    return bytes;
}
