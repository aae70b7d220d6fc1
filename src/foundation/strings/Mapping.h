// Changing the case and the normal form of text.
//
// Text is mapped in pieces: a character with any marks that follow it. Most pieces are one unit,
// and what each of those becomes is remembered, so only the rest take a call into Rust.
#pragma once

#include "Text.h"
#include "codecs/Codecs.h"

#include <stdatomic.h>

#pragma GCC visibility push(hidden)

/// What a mapping makes of one unit: up to three units from the lowest bit, their count, and flags.
/// The count is 0 if the result is longer, or the unit is a surrogate.
typedef uint64_t Mapped;

enum : uint64_t {
    MAPPED_LENGTH_SHIFT = 48,
    IS_KNOWN = 1UL << 56,
    /// Never set for a surrogate.
    STARTS_PIECE = 1UL << 57,
    /// It starts a piece, and the count is not 0.
    IS_SIMPLE = 1UL << 58,
    /// Under MAP_NOTHING: a grapheme cluster ends between any two such units.
    STANDS_ALONE = 1UL << 59,
};

static inline size_t mapped_length(Mapped mapped) {
    return (uint8_t)(mapped >> MAPPED_LENGTH_SHIFT);
}

enum { PAGE_LENGTH = 256 };
extern _Atomic(_Atomic(uint64_t) *) mapped_pages[MAPPING_COUNT][FIRST_SUPPLEMENTARY / PAGE_LENGTH];
__attribute__((cold)) Mapped learn_mapped(Mapping mapping, unichar unit);

static inline Mapped mapped_unit(Mapping mapping, unichar unit) {
    // Acquire: pairs with the exchange in `learn_mapped`, and publishes the page's zeros.
    _Atomic(uint64_t) *page =
        atomic_load_explicit(&mapped_pages[mapping][unit / PAGE_LENGTH], memory_order_acquire);
    // Relaxed: every thread would store the same value, and it publishes nothing.
    Mapped known = page ? atomic_load_explicit(&page[unit % PAGE_LENGTH], memory_order_relaxed) : 0;
    return known ?: learn_mapped(mapping, unit);
}

static inline unichar ascii_lowercase(unichar unit) {
    return (unichar)(unit - 'A') < 26 ? unit | 0x20 : unit;
}

/// Both ends of the text are boundaries too.
bool is_piece_boundary(Text text, size_t index, Mapping mapping);

/// Appends whole pieces, mapped. If the text is narrow, the buffer must be too.
void buffer_append_mapped(Buffer *buffer, Text text, Mapping mapping);

#pragma GCC visibility pop
