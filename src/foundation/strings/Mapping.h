// Changing the case and the normal form of text.
//
// Text is mapped in pieces: a character with any marks that follow it. Most pieces are one unit,
// and what each of those becomes is remembered, so only the rest take a call into Rust.
#pragma once

#include "Text.h"
#include "codecs/Codecs.h"

#include <stdatomic.h>

#pragma GCC visibility push(hidden)

/// What a mapping makes of one unit. `bits` is 0 until that is known.
typedef union {
    struct {
        unichar units[3];
        /// 0 if the result is longer, or the unit is a surrogate.
        uint8_t length;
        uint8_t flags;
    };
    uint64_t bits;
} Mapped;

enum {
    IS_KNOWN = 1,
    /// Never set for a surrogate.
    STARTS_PIECE = 2,
    /// Under MAP_NOTHING: a grapheme cluster ends between any two such units.
    STANDS_ALONE = 4,
};

enum { PAGE_LENGTH = 256 };
extern _Atomic(_Atomic(uint64_t) *) mapped_pages[MAPPING_COUNT][FIRST_SUPPLEMENTARY / PAGE_LENGTH];
__attribute__((cold)) Mapped learn_mapped(Mapping mapping, unichar unit);

static inline Mapped mapped_unit(Mapping mapping, unichar unit) {
    // Acquire: pairs with the exchange in `learn_mapped`, and publishes the page's zeros.
    _Atomic(uint64_t) *page =
        atomic_load_explicit(&mapped_pages[mapping][unit / PAGE_LENGTH], memory_order_acquire);
    // Relaxed: every thread would store the same value, and it publishes nothing.
    uint64_t bits = page ? atomic_load_explicit(&page[unit % PAGE_LENGTH], memory_order_relaxed) : 0;
    return bits ? (Mapped){.bits = bits} : learn_mapped(mapping, unit);
}

/// Whether the result holds for a piece that is only this unit, and a piece starts here.
static inline bool is_simple(Mapped mapped) {
    return mapped.length > 0 && mapped.flags & STARTS_PIECE;
}

static inline unichar ascii_lowercase(unichar unit) {
    return (unichar)(unit - 'A') < 26 ? unit | 0x20 : unit;
}

/// Both ends of the text are boundaries too.
bool is_piece_boundary(Text text, size_t index, Mapping mapping);

/// Appends whole pieces, mapped.
void buffer_append_mapped(Buffer *buffer, Text text, Mapping mapping);

#pragma GCC visibility pop
