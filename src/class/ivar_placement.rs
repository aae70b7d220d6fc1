//! Where a compiled class's ivars go, now that its superclass's real size is known.
//!
//! clang emits each offset, and the size, relative to the superclass's size as it saw that, which
//! it does not record. An offset is negative where it reuses padding. The ivars move as one block.
//! The compiled size was a multiple of the class's alignment, so a block that ends on such a
//! multiple has every ivar aligned as it was compiled.

const WORD: usize = size_of::<usize>();
pub(super) const MALLOC_ALIGNMENT: usize = 16;
/// The most alignment that padding is taken to stand for when less would explain it too.
const CACHE_LINE: usize = 64;

/// An ivar as the compiler describes it.
#[derive(Clone, Copy)]
pub(super) struct Emitted {
    pub offset: isize,
    /// For a bit-field, this and the alignment are those of its declared type.
    pub size: usize,
    /// That of its type. An `_Alignas` is not recorded.
    pub alignment: usize,
    /// Unnamed bit-fields of one type share an offset variable, so theirs may be another's.
    pub is_named: bool,
}

/// What a class's subclasses are laid out after.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// Where the last ivar ends. A subclass may use the padding after it.
    pub end: usize,
    pub size: usize,
    /// The size that a compiler which sees every ivar finds.
    pub compiled_size: usize,
    pub alignment: usize,
}

impl Extent {
    pub const NOTHING: Self = Self { end: 0, size: 0, compiled_size: 0, alignment: WORD };
    pub const ISA: Self = Self { end: WORD, size: WORD, compiled_size: WORD, alignment: WORD };
}

/// The largest power of two that divides `number`, or 1 for zero.
fn alignment_of(number: usize) -> usize {
    (number & number.wrapping_neg()).max(1)
}

struct Block<'a> {
    ivars: &'a [Emitted],
    /// How far the compiled instance went beyond its superclass.
    size: usize,
    inherited: Extent,
}

impl Block<'_> {
    /// An ivar's distance from the compiled end was a multiple of its alignment.
    fn most_alignment(&self, ivar: &Emitted) -> usize {
        alignment_of(self.size.wrapping_add_signed(-ivar.offset))
    }

    /// The most that an `_Alignas` on the ivar can have asked for, within reason. The compiler saw
    /// no more of the superclass than there is.
    fn plausible_alignment(&self, ivar: &Emitted) -> usize {
        let furthest = self.inherited.compiled_size.saturating_add_signed(ivar.offset).max(1);
        let if_all_was_seen = alignment_of(furthest);
        let otherwise = (1 << furthest.ilog2()).min(CACHE_LINE);
        self.most_alignment(ivar).min(if_all_was_seen.max(otherwise))
    }

    /// Keeps up to `limit` of any `_Alignas`. A small number that lies on less than a word does so by
    /// chance, and libobjc2 packs it tightly.
    fn alignment_when_moved(&self, ivar: &Emitted, limit: usize) -> usize {
        let possible = self.most_alignment(ivar).min(limit);
        let is_chance = ivar.size == ivar.alignment && possible < WORD;
        if is_chance { ivar.alignment } else { possible.max(ivar.alignment) }
    }

    /// The class's own alignment: that of its ivars' types, or more if there is padding that the
    /// types do not explain.
    fn alignment(&self) -> usize {
        let (mut alignment, mut end) = (1, 0);
        for ivar in self.ivars {
            if !ivar.is_named {
                end += ivar.size as isize;
                continue;
            }
            // A packed ivar has less than its type's, and one of no size may lie at the very end.
            if self.size.wrapping_add_signed(-ivar.offset).is_multiple_of(ivar.alignment) {
                alignment = ivar.alignment.max(alignment);
            }
            let gap = (ivar.offset - end).max(0) as usize;
            if gap >= ivar.alignment {
                let least = (gap + 1).next_power_of_two().min(self.most_alignment(ivar));
                alignment = alignment.max(least).max(self.plausible_alignment(ivar));
            }
            end = end.max(ivar.offset + ivar.size as isize);
        }
        let tail = self.size.saturating_add_signed(-end);
        if tail >= alignment.max(self.inherited.alignment) {
            let named = self.ivars.iter().filter(|ivar| ivar.is_named);
            alignment =
                named.map(|ivar| self.plausible_alignment(ivar)).fold(alignment, usize::max);
        }
        alignment
    }
}

#[derive(Clone, Copy)]
struct Placed {
    compiled: usize,
    offset: usize,
    size: usize,
}

impl Placed {
    /// Where it may end, given the compiled offset of what follows. A packed bit-field can take a
    /// byte more than its type. Unless it `is_bit_field` for certain, only a move makes that count.
    fn reach(self, next: usize, is_bit_field: bool) -> usize {
        let may_straddle =
            (is_bit_field || self.offset != self.compiled) && next > self.compiled + self.size;
        self.offset + self.size + usize::from(may_straddle)
    }
}

/// The offset of each of `ivars`, and the class's extent. `size` is what the compiled instance
/// added to its superclass.
///
/// Key-value coding writes a bit-field as a whole integer. Whatever that integer would overlap
/// moves further, which is safe because each ivar has its own offset.
pub(super) fn place(ivars: &[Emitted], size: usize, inherited: Extent) -> (Vec<usize>, Extent) {
    let block = Block { ivars, size, inherited };
    let alignment = block.alignment();
    let first = ivars.iter().map(|ivar| ivar.offset).min().unwrap_or(0);
    let least_shift = inherited.end.saturating_add_signed(-first);
    // Unless it missed some inherited ivars, the compiler saw this size. Keeping to it also keeps
    // an `_Alignas` that left no padding.
    let whole_size = inherited.compiled_size + size;
    let may_have_seen_all = whole_size.is_multiple_of(alignment);
    let (shift, compiled_size, kept) = if may_have_seen_all {
        let step = alignment.max(MALLOC_ALIGNMENT);
        let shift = least_shift + inherited.compiled_size.wrapping_sub(least_shift) % step;
        (shift, whole_size, alignment_of(whole_size).min(step))
    } else {
        let end = (least_shift + size).next_multiple_of(alignment);
        (end - size, end, alignment)
    };

    let (mut end, mut previous) = (inherited.end, None);
    let offset_of = |ivar: &Emitted| {
        let compiled = shift.wrapping_add_signed(ivar.offset);
        if !ivar.is_named {
            return compiled;
        }
        end = end.max(previous.map_or(0, |it: Placed| it.reach(compiled, false)));
        let offset = match previous {
            _ if compiled >= end => compiled,
            // Bit-fields that begin in one byte stay together.
            Some(it) if it.compiled == compiled => it.offset,
            _ => end.next_multiple_of(block.alignment_when_moved(ivar, kept)),
        };
        previous = (ivar.size > 0).then_some(Placed { compiled, offset, size: ivar.size });
        end = end.max(offset + ivar.size);
        offset
    };
    let offsets = ivars.iter().map(offset_of).collect();
    // clang marks the end of an `@interface`'s last bit-field with an unnamed one.
    let marker = ivars.last().filter(|ivar| !ivar.is_named);
    let next = marker.map_or(shift + size, |ivar| shift.wrapping_add_signed(ivar.offset));
    let end = end.max(previous.map_or(0, |it| it.reach(next, marker.is_some())));
    let size = inherited.size.max(end).max(shift + size);
    (offsets, Extent { end, size, compiled_size, alignment: alignment.max(inherited.alignment) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subclass_is_not_offered_the_last_byte_of_a_packed_bit_field() {
        let byte = |offset, is_named| Emitted { offset, size: 1, alignment: 1, is_named };
        let end_with = |last| place(&[byte(0, true), byte(0, true), last], WORD, Extent::ISA).1.end;
        assert_eq!(end_with(byte(2, false)), WORD + 2);
        assert_eq!(end_with(byte(1, false)), WORD + 1);
    }
}
