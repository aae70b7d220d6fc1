#include "Mapping.h"

enum { CAPITAL_SIGMA = 0x3a3 };

_Atomic(_Atomic(uint64_t) *) mapped_pages[MAPPING_COUNT][FIRST_SUPPLEMENTARY / PAGE_LENGTH];

static bool stands_alone(unichar unit) {
    NSRange clusters[4];
    return unicode_segments(SEGMENT_CLUSTER, (unichar[]){'x', unit, unit, 'x'}, 4, clusters) == 4;
}

Mapped learn_mapped(Mapping mapping, unichar unit) {
    Mapped mapped = IS_KNOWN;
    if (!is_surrogate(unit)) {
        LOCAL_BUFFER(result);
        unicode_map(mapping, &unit, 1, &result, buffer_append_code_point);
        bool needs_context = mapping == MAP_LOWERCASE && unit == CAPITAL_SIGMA;
        if (unicode_starts_piece(mapping, unit)) mapped |= STARTS_PIECE;
        if (result.length <= 3 && !needs_context) {
            unichar units[4] = {[3] = (unichar)result.length};
            text_copy(buffer_text(&result), units, true);
            for (size_t i = 0; i < 4; i++) mapped |= (Mapped)units[i] << 16 * i;
            if (mapped & STARTS_PIECE) mapped |= IS_SIMPLE;
        }
        if (mapping == MAP_NOTHING && stands_alone(unit)) mapped |= STANDS_ALONE;
    }
    _Atomic(_Atomic(uint64_t) *) *slot = &mapped_pages[mapping][unit / PAGE_LENGTH];
    _Atomic(uint64_t) *page = *slot;
    if (!page) {
        void *fresh = reallocate(NULL, PAGE_LENGTH, sizeof *page);
        memset(fresh, 0, PAGE_LENGTH * sizeof *page);
        if (!atomic_compare_exchange_strong(slot, &page, fresh)) free(fresh);
    }
    (*slot)[unit % PAGE_LENGTH] = mapped;
    return mapped;
}

bool is_piece_boundary(Text text, size_t index, Mapping mapping) {
    if (index == 0 || index == text.length || mapping == MAP_NOTHING) return true;
    unichar unit = text_at(text, index);
    if (unit <= 0x7f) return true;
    if (!is_surrogate(unit)) return mapped_unit(mapping, unit) & STARTS_PIECE;
    if (code_point_at(text, index - 1) >= FIRST_SUPPLEMENTARY) return false;
    return unicode_starts_piece(mapping, code_point_at(text, index));
}

static void append_ascii_mapped(Buffer *buffer, Text text, Mapping mapping) {
    bool raises = mapping == MAP_UPPERCASE || mapping == MAP_TITLECASE;
    bool lowers = mapping == MAP_LOWERCASE || mapping == MAP_FOLDED || mapping == MAP_NFD_FOLDED;
    if (!raises && !lowers) return buffer_append(buffer, text);
    const uint8_t *bytes = text.units;
    uint8_t first = raises ? 'a' : 'A', *out = buffer_extend(buffer, text.length, false);
    for (size_t i = 0; i < text.length; i++) {
        out[i] = (uint8_t)(bytes[i] - first) < 26 ? bytes[i] ^ 0x20 : bytes[i];
    }
}

/// Appends wide units from `start` for as long as each is a piece whose result is remembered, and
/// returns the start of the first other piece.
static size_t append_simple(Buffer *buffer, Text text, size_t start, Mapping mapping) {
    enum { BATCH = 256 };
    const unichar *units = text.units;
    size_t index = start;
    while (index < text.length) {
        size_t end = least(text.length, index + BATCH);
        // One more than the longest results need, since each is stored as a whole word.
        buffer_reserve(buffer, buffer->length + 3 * (end - index) + 1, true);
        unichar *out = (unichar *)buffer->units + buffer->length;
        for (; index < end; index++) {
            Mapped mapped = mapped_unit(mapping, units[index]);
            // A branch of its own, so that the next store's address need not wait for this lookup.
            if (__builtin_expect(mapped & IS_SIMPLE && mapped_length(mapped) == 1, true)) {
                *out++ = (unichar)mapped;
                continue;
            }
            if (!(mapped & IS_SIMPLE)) break;
            memcpy(out, &mapped, sizeof mapped);
            out += mapped_length(mapped);
        }
        buffer->length = (size_t)(out - (unichar *)buffer->units);
        if (index < end) break;
    }
    if (index == start || is_piece_boundary(text, index, mapping)) return index;
    buffer->length -= mapped_length(mapped_unit(mapping, units[index - 1]));
    return index - 1;
}

static bool is_space_at(Text text, size_t index) {
    return text_at(text, index) == ' ' || text_at(text, index) == '\n';
}

void buffer_append_mapped(Buffer *buffer, Text text, Mapping mapping) {
    if (!text.is_wide) return append_ascii_mapped(buffer, text, mapping);
    for (size_t first = buffer->length, done = 0;;) {
        size_t start = append_simple(buffer, text, done, mapping);
        if (start == text.length) return;
        size_t end = start + 1;
        if (mapping == MAP_LOWERCASE && text_at(text, start) == CAPITAL_SIGMA) {
            // Its form depends on the whole word, so what was made of that is taken back.
            while (start > 0 && !is_space_at(text, start - 1)) start--;
            while (end < text.length && !is_space_at(text, end)) end++;
            while (buffer->length > first &&
                   !is_space_at(buffer_text(buffer), buffer->length - 1)) {
                buffer->length--;
            }
        }
        while (!is_piece_boundary(text, end, mapping)) end++;
        unicode_map(mapping, (const unichar *)text.units + start, end - start, buffer,
                    buffer_append_code_point);
        done = end;
    }
}
