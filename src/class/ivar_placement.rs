//! Where a compiled class's ivars go, now that its superclass's real size is known.
//!
//! clang emits each offset, and the size, relative to the superclass's size as it saw that, which
//! it does not record. An offset is negative where it reuses padding. The ivars move as one block.
//! The compiled size was a multiple of the class's alignment, so a block that ends on such a
//! multiple has every ivar aligned as it was compiled. That alignment is not recorded either, if an
//! `_Alignas` raised it, so each ivar keeps as much as it can have had, up to 16.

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
    /// There is nothing in it but a declared isa, so no compiler saw another size.
    pub is_certain: bool,
}

impl Extent {
    /// What comes before a root class that declares its isa.
    pub const NOTHING: Self =
        Self { end: 0, size: 0, compiled_size: 0, alignment: WORD, is_certain: true };
    /// What comes before one that does not.
    pub const ISA: Self =
        Self { end: WORD, size: WORD, compiled_size: WORD, alignment: WORD, is_certain: false };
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
    /// An ivar's distance from the compiled end was a multiple of its alignment. That says nothing of
    /// an empty one at the very end, such as a flexible array.
    fn most_alignment(&self, ivar: &Emitted) -> usize {
        match self.size.wrapping_add_signed(-ivar.offset) {
            0 => CACHE_LINE,
            distance => alignment_of(distance),
        }
    }

    /// The most that an `_Alignas` on the ivar can have asked for, within reason. The compiler saw
    /// no more of the superclass than there is.
    fn plausible_alignment(&self, ivar: &Emitted) -> usize {
        let furthest = self.inherited.compiled_size.saturating_add_signed(ivar.offset).max(1);
        let if_all_was_seen = alignment_of(furthest);
        let otherwise = (1 << furthest.ilog2()).min(CACHE_LINE);
        self.most_alignment(ivar).min(if_all_was_seen.max(otherwise))
    }

    /// The alignment that the block must keep, given the class's own as far as that shows.
    fn alignment_to_keep(&self, own: usize) -> usize {
        let named = self.ivars.iter().filter(|ivar| ivar.is_named);
        let unrecorded = named.map(|ivar| self.most_alignment(ivar)).max().unwrap_or(1);
        let kept = own.max(unrecorded.min(MALLOC_ALIGNMENT));
        let whole_size = self.inherited.compiled_size + self.size;
        if self.inherited.is_certain {
            kept.min(alignment_of(whole_size).max(self.of_types()))
        } else {
            kept
        }
    }

    /// The largest alignment of an ivar's type. A packed ivar has less than its type's, and one of no
    /// size may lie at the very end.
    fn of_types(&self) -> usize {
        let is_unpacked = |ivar: &&Emitted| {
            ivar.is_named
                && self.size.wrapping_add_signed(-ivar.offset).is_multiple_of(ivar.alignment)
        };
        self.ivars.iter().filter(is_unpacked).map(|ivar| ivar.alignment).max().unwrap_or(1)
    }

    /// The class's own alignment: that of its ivars' types, or more if there is padding that the
    /// types do not explain.
    fn alignment(&self) -> usize {
        let (mut alignment, mut end) = (self.of_types(), 0);
        for ivar in self.ivars {
            if !ivar.is_named {
                end += ivar.size as isize;
                continue;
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
    /// It may be a bit-field that begins in the middle of a byte.
    may_share_first_byte: bool,
}

impl Placed {
    /// How many bytes it may take, given the compiled offset of what follows. A packed bit-field that
    /// begins in the middle of a byte can take one more than its type.
    fn width(self, next: usize) -> usize {
        self.size + usize::from(self.may_share_first_byte && next > self.compiled + self.size)
    }

    /// Whether it may have bits in the byte that was compiled at `offset`.
    fn may_reach(self, offset: usize) -> bool {
        offset < self.compiled + self.width(usize::MAX)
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
    let kept = block.alignment_to_keep(alignment);
    let first = ivars.iter().map(|ivar| ivar.offset).min().unwrap_or(0);
    let shift = (inherited.end.saturating_add_signed(-first) + size).next_multiple_of(kept) - size;

    let (mut end, mut previous, mut follows_unnamed) = (inherited.end, None::<Placed>, false);
    let mut offsets = Vec::with_capacity(ivars.len());
    for ivar in ivars {
        let compiled = shift.wrapping_add_signed(ivar.offset);
        let was_unnamed = std::mem::replace(&mut follows_unnamed, !ivar.is_named);
        if !ivar.is_named {
            offsets.push(compiled);
            continue;
        }
        end = end.max(previous.map_or(0, |it| it.offset + it.width(compiled)));
        let offset = match previous {
            _ if compiled >= end => compiled,
            // Bit-fields that begin in one byte stay together.
            Some(it) if it.compiled == compiled => it.offset,
            _ => end.next_multiple_of(block.most_alignment(ivar).min(kept).max(ivar.alignment)),
        };
        let may_share_first_byte = was_unnamed || previous.is_some_and(|it| it.may_reach(compiled));
        let placed = Placed { compiled, offset, size: ivar.size, may_share_first_byte };
        previous = (ivar.size > 0).then_some(placed);
        end = end.max(offset + ivar.size);
        offsets.push(offset);
    }
    // clang marks the end of an `@interface`'s last bit-field with an unnamed one.
    let marker = ivars.last().filter(|ivar| !ivar.is_named);
    let next = marker.map_or(shift + size, |ivar| shift.wrapping_add_signed(ivar.offset));
    let end = end.max(previous.map_or(0, |it| it.offset + it.width(next)));

    // Unless it missed some inherited ivars, the compiler saw this size.
    let whole_size = inherited.compiled_size + size;
    let compiled_size =
        if whole_size.is_multiple_of(alignment) { whole_size } else { shift + size };
    let extent = Extent {
        end,
        size: inherited.size.max(end).max(shift + size),
        compiled_size,
        alignment: alignment.max(inherited.alignment),
        is_certain: inherited.is_certain && end == WORD,
    };
    (offsets, extent)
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
