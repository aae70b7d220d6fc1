//! The first word of an object, and every transition that it can make.
//!
//! | Bits  | Field               | |
//! |-------|---------------------|-|
//! | 0     | `nonpointer`        | clear in a *raw* isa, which is only a class pointer |
//! | 1     | `has_assoc`         | never cleared |
//! | 2     | `has_cxx_dtor`      | |
//! | 3-46  | class               | 3-47 on aarch64 |
//! | 47-52 | `magic`             | 48-52 on aarch64 |
//! | 53    | `weakly_referenced` | never cleared |
//! | 54    | `deallocating`      | set by the last release; `extra_rc` is then 0 for good |
//! | 55    | `has_sidetable_rc`  | changes only under the lock of the overflow table |
//! | 56-63 | `extra_rc`          | the inline count; a new object holds 1 |
//!
//! A raw isa's top byte is 0, so a non-zero `extra_rc` alone proves a packed, living object.

use super::{Class, ClassFlags, ClassLayout};
use crate::sys::alone;
use crate::sys::arch::ADDRESS_BITS;
use crate::sys::atomic::AtomicUsize;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

const NONPOINTER: usize = 1 << 0;
const HAS_ASSOC: usize = 1 << 1;
const HAS_CXX_DTOR: usize = 1 << 2;
const WEAKLY_REFERENCED: usize = 1 << 53;
const DEALLOCATING: usize = 1 << 54;
const HAS_SIDETABLE_RC: usize = 1 << 55;
pub const COUNT_SHIFT: u32 = 56;
const ONE: usize = 1 << COUNT_SHIFT;
const COUNT_MASK: usize = !(ONE - 1);

pub const CLASS_MASK: usize = (1 << ADDRESS_BITS) - 8;
pub const MAGIC_MASK: usize = (WEAKLY_REFERENCED - (1 << ADDRESS_BITS)) | NONPOINTER;
pub const MAGIC_VALUE: usize = 0x001d_8000_0000_0001 & MAGIC_MASK;

pub const MAX_INLINE_COUNT: usize = 255;
/// How much of the count moves to or from the side table at a time.
pub const HALF: usize = 128;

/// About as long as a cache line takes to go to another core and back.
const PAUSES_AFTER_LOST_RACE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Isa(usize);

impl Isa {
    /// The isa of a new object: count 1 and no history.
    #[inline(always)]
    pub fn packed(class: Class) -> Self {
        Self(MAGIC_VALUE | ONE).with_class(class)
    }

    #[inline(always)]
    pub fn raw(class: Class) -> Self {
        Self(class.address())
    }

    /// A word that the program chose, which need not be a class.
    #[inline(always)]
    pub fn from_word(word: usize) -> Self {
        Self(word)
    }

    pub fn can_hold(class: Class) -> bool {
        class.address() & !CLASS_MASK == 0
    }

    #[inline(always)]
    pub fn bits(self) -> usize {
        self.0
    }

    /// Not for an isa that may still be unset; see `class_if_set`.
    #[inline(always)]
    pub fn class(self) -> Class {
        let layout = std::ptr::with_exposed_provenance_mut::<ClassLayout>(self.0 & CLASS_MASK);
        debug_assert!(!layout.is_null(), "the isa is not set yet");
        // SAFETY: the word of a finished object or a linked class holds a class. That of zeroed
        // memory or an unlinked metaclass does not, and the code that can meet those, which is
        // `set_class` and the linking of classes, reads it with `class_address` or `class_if_set`.
        unsafe { Class::from_layout(NonNull::new_unchecked(layout)) }
    }

    /// Absent for zeroed memory, and for a metaclass whose image has not been loaded.
    #[inline(always)]
    pub fn class_if_set(self) -> Option<Class> {
        (self.class_address() != 0).then(|| self.class())
    }

    /// For a word that may be uninitialised memory. The result must not be dereferenced.
    #[inline(always)]
    pub fn class_address(self) -> usize {
        self.0 & CLASS_MASK
    }

    #[inline(always)]
    pub fn is_packed(self) -> bool {
        self.0 & NONPOINTER != 0
    }

    /// Stricter than `is_packed`, for a word that may be uninitialised memory.
    #[inline(always)]
    pub fn has_magic(self) -> bool {
        self.0 & MAGIC_MASK == MAGIC_VALUE
    }

    pub fn magic(self) -> usize {
        (self.0 & MAGIC_MASK) >> ADDRESS_BITS
    }

    #[inline(always)]
    pub fn has_associations(self) -> bool {
        self.0 & HAS_ASSOC != 0
    }

    #[inline(always)]
    pub fn has_cxx_destructor(self) -> bool {
        self.0 & HAS_CXX_DTOR != 0
    }

    #[inline(always)]
    pub fn is_weakly_referenced(self) -> bool {
        self.0 & WEAKLY_REFERENCED != 0
    }

    #[inline(always)]
    pub fn is_deallocating(self) -> bool {
        self.0 & DEALLOCATING != 0
    }

    #[inline(always)]
    pub fn has_side_count(self) -> bool {
        self.0 & HAS_SIDETABLE_RC != 0
    }

    #[inline(always)]
    pub fn inline_count(self) -> usize {
        self.0 >> COUNT_SHIFT
    }

    /// Whether a table may hold something for the object.
    #[inline(always)]
    pub fn has_side_data(self) -> bool {
        self.0 & (HAS_ASSOC | WEAKLY_REFERENCED | HAS_SIDETABLE_RC) != 0
    }

    #[inline(always)]
    pub fn has_only_weak_references(self) -> bool {
        self.0 & (HAS_ASSOC | WEAKLY_REFERENCED | HAS_SIDETABLE_RC) == WEAKLY_REFERENCED
    }

    /// Whether the object's death involves nothing but freeing its memory.
    #[inline(always)]
    pub fn needs_no_teardown(self) -> bool {
        const WORK: usize = HAS_ASSOC | HAS_CXX_DTOR | WEAKLY_REFERENCED | HAS_SIDETABLE_RC;
        self.0 & (WORK | NONPOINTER) == NONPOINTER
    }

    /// One reference, and no weak variable that could make another: no other thread can touch
    /// this word.
    #[inline(always)]
    pub fn is_solely_owned(self) -> bool {
        self.0 >> WEAKLY_REFERENCED.trailing_zeros() == ONE >> WEAKLY_REFERENCED.trailing_zeros()
    }

    /// One reference, though a weak load on another thread may make a second at any moment.
    #[inline(always)]
    pub fn is_last_reference(self) -> bool {
        self.0 & (COUNT_MASK | HAS_SIDETABLE_RC) == ONE
    }

    /// Keeps the count and the history.
    #[inline(always)]
    pub fn with_class(self, class: Class) -> Self {
        let destructor = if class.has(ClassFlags::HAS_CXX_DESTRUCT) { HAS_CXX_DTOR } else { 0 };
        Self(self.0 & !(CLASS_MASK | HAS_CXX_DTOR) | class.address() | destructor)
    }

    #[inline(always)]
    pub fn with_associations(self) -> Self {
        Self(self.0 | HAS_ASSOC)
    }

    #[inline(always)]
    pub fn with_weak_references(self) -> Self {
        Self(self.0 | WEAKLY_REFERENCED)
    }

    fn with_count(self, inline: usize, has_side_count: bool) -> Self {
        let side = if has_side_count { HAS_SIDETABLE_RC } else { 0 };
        Self(self.0 & !(COUNT_MASK | HAS_SIDETABLE_RC) | inline << COUNT_SHIFT | side)
    }

    /// The common retain: of an inline count from 1 to 254.
    #[inline(always)]
    pub fn plainly_retained(self) -> Option<Self> {
        let retained = self.0.wrapping_add(ONE);
        (retained >= 2 * ONE).then_some(Self(retained))
    }

    /// The common release: of an inline count of 2 or more.
    #[inline(always)]
    pub fn plainly_released(self) -> Option<Self> {
        (self.0 >= 2 * ONE).then(|| Self(self.0 - ONE))
    }

    /// The last release, of an object whose whole count is an inline 1.
    #[inline(always)]
    pub fn finally_released(self) -> Self {
        Self(self.0 - ONE + DEALLOCATING)
    }

    /// Any retain of a packed isa.
    pub fn retained(self) -> Retain {
        match self.inline_count() {
            _ if self.is_deallocating() => Retain::Deallocating,
            MAX_INLINE_COUNT => Retain::Overflow(self.with_count(HALF, true)),
            _ => Retain::Inline(Self(self.0 + ONE)),
        }
    }

    /// Any release of a packed isa.
    pub fn released(self) -> Released {
        match (self.inline_count(), self.has_side_count()) {
            _ if self.is_deallocating() => Released::Deallocating,
            (0, true) => Released::Underflow,
            (0 | 1, false) => Released::Last(Self(self.with_count(0, false).0 | DEALLOCATING)),
            _ => Released::Inline(Self(self.0 - ONE)),
        }
    }

    /// Refills an inline count of 0 with what was taken from the side table.
    pub fn refilled(self, borrowed: usize, side_count_remains: bool) -> Self {
        self.with_count(borrowed, side_count_remains)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Retain {
    Inline(Isa),
    /// Whoever stores this word must add [`HALF`] to the side table, under its lock.
    Overflow(Isa),
    Deallocating,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Released {
    Inline(Isa),
    Last(Isa),
    /// The inline count must be refilled from the side table first.
    Underflow,
    Deallocating,
}

/// The word in place. Each `replace` stores `new` if the word still holds `old`, and otherwise
/// returns what it holds.
#[repr(transparent)]
pub struct IsaCell(AtomicUsize);

impl IsaCell {
    #[inline(always)]
    pub fn load(&self) -> Isa {
        // Relaxed: a decision made on this value is confirmed by a `replace`.
        Isa(self.0.load(Relaxed))
    }

    /// For a release, which may skip the exchange if it finds itself the sole owner.
    #[inline(always)]
    pub fn load_for_release(&self) -> Isa {
        // Acquire: pairs with `replace_releasing` by the earlier owners, whose writes the
        // destructor must see.
        Isa(self.0.load(Acquire))
    }

    /// For a word that no other thread can reach.
    #[inline(always)]
    pub fn store(&self, isa: Isa) {
        // Relaxed: there is no reader to pair with.
        self.0.store(isa.0, Relaxed);
    }

    /// For a retain or a flag, which publishes nothing.
    #[inline(always)]
    pub fn replace(&self, old: Isa, new: Isa) -> Result<(), Isa> {
        // Relaxed: the caller's own reference, or a lock, keeps the object alive.
        self.exchange(old, new, Relaxed)
    }

    /// For a release that is not the last.
    #[inline(always)]
    pub fn replace_releasing(&self, old: Isa, new: Isa) -> Result<(), Isa> {
        // Release: pairs with `load_for_release` and `replace_finally` in the last release.
        self.exchange(old, new, Release)
    }

    /// For the last release, and for a change of class or of kind.
    #[inline(always)]
    pub fn replace_finally(&self, old: Isa, new: Isa) -> Result<(), Isa> {
        // AcqRel: takes over what each `replace_releasing` published, and passes it on to
        // whoever ends up running the destructor.
        self.exchange(old, new, AcqRel)
    }

    #[inline(always)]
    fn exchange(
        &self,
        old: Isa,
        new: Isa,
        success: std::sync::atomic::Ordering,
    ) -> Result<(), Isa> {
        // Even a lone thread exchanges, since a signal handler may have counted since `old` was read.
        if alone::try_exchange(&self.0, old.0, new.0) {
            return Ok(());
        }
        self.0.compare_exchange(old.0, new.0, success, Relaxed).map(drop).map_err(|_| {
            // An instant retry would pull the cache line back before the winner had made use of it.
            std::hint::cold_path();
            (0..PAUSES_AFTER_LOST_RACE).for_each(|_| std::hint::spin_loop());
            self.load()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const NEW: Isa = Isa(MAGIC_VALUE | ONE | 0x7f12_3456_7898);

    #[test]
    fn the_nine_fields_tile_the_word() {
        let fields = [
            MAGIC_MASK,
            HAS_ASSOC,
            HAS_CXX_DTOR,
            CLASS_MASK,
            WEAKLY_REFERENCED,
            DEALLOCATING,
            HAS_SIDETABLE_RC,
            COUNT_MASK,
        ];
        assert_eq!(fields.iter().map(|field| field.count_ones()).sum::<u32>(), 64);
        assert_eq!(fields.iter().fold(0, |all, field| all | field), usize::MAX);
    }

    #[test]
    fn the_short_cuts_agree_with_the_general_transitions() {
        for count in 0..=MAX_INLINE_COUNT {
            for isa in [NEW.with_count(count, false), NEW.with_count(count, true)] {
                if let Some(next) = isa.plainly_retained() {
                    assert_eq!(isa.retained(), Retain::Inline(next));
                }
                if let Some(next) = isa.plainly_released() {
                    assert_eq!(isa.released(), Released::Inline(next));
                }
                assert_eq!(isa.is_solely_owned(), count == 1 && !isa.has_side_count());
                assert!(!isa.with_weak_references().is_solely_owned());
            }
        }
        assert_eq!(NEW.released(), Released::Last(NEW.finally_released()));
        for outside in [Isa(NEW.class_address()), NEW.finally_released()] {
            assert_eq!((outside.plainly_retained(), outside.plainly_released()), (None, None));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn inline_and_side_counts_add_up(runs in prop::collection::vec((0..700usize, 0..700usize), 1..6)) {
            let (mut isa, mut side, mut expected) = (NEW, 0, 1);
            for (retains, releases) in runs {
                for _ in 0..retains {
                    match isa.retained() {
                        Retain::Inline(next) => isa = next,
                        Retain::Overflow(next) => (isa, side) = (next, side + HALF),
                        Retain::Deallocating => prop_assert!(false, "a living object is deallocating"),
                    }
                    expected += 1;
                }
                for _ in 0..releases.min(expected - 1) {
                    if isa.released() == Released::Underflow {
                        side -= HALF;
                        isa = isa.refilled(HALF, side > 0);
                    }
                    let Released::Inline(next) = isa.released() else { panic!("died early") };
                    (isa, expected) = (next, expected - 1);
                }
                prop_assert_eq!(isa.inline_count() + side, expected);
                prop_assert_eq!(isa.has_side_count(), side > 0);
                prop_assert_eq!(isa.class_address(), NEW.class_address());
            }
        }
    }
}
