//! The part of a count that is kept in a side table.

use crate::object::Object;
use crate::sys::fork::Forkable;
use crate::sys::report::fatal;
use crate::sys::table::{LazyMap, WordHasher, shrink_if_sparse};
use allocator_api2::alloc::Allocator;

/// For a packed isa, what overflowed from it. For a raw one, the count less 1, and whether the
/// object is deallocating. The default needs no entry.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct SideCount(usize);

const DEALLOCATING: usize = 1 << 1;
const COUNT_SHIFT: u32 = 2;
/// The count has saturated. It never moves again, so the object leaks instead of dying early.
const PINNED: usize = 1 << 63;
const MAX_COUNT: usize = (PINNED - 1) >> COUNT_SHIFT;

impl SideCount {
    pub fn count(self) -> usize {
        self.0 >> COUNT_SHIFT & MAX_COUNT
    }

    pub fn is_deallocating(self) -> bool {
        self.0 & DEALLOCATING != 0
    }

    pub fn deallocating(self) -> Self {
        Self(self.0 | DEALLOCATING)
    }

    fn is_pinned(self) -> bool {
        self.0 & PINNED != 0
    }

    pub fn plus(self, amount: usize) -> Self {
        if amount > MAX_COUNT - self.count() {
            Self(self.0 | PINNED | MAX_COUNT << COUNT_SHIFT)
        } else {
            Self(self.0 + (amount << COUNT_SHIFT))
        }
    }

    /// Takes up to `amount`. Returns what is left and how much was taken.
    pub fn minus(self, amount: usize) -> (Self, usize) {
        let taken = amount.min(self.count());
        (if self.is_pinned() { self } else { Self(self.0 - (taken << COUNT_SHIFT)) }, taken)
    }
}

#[derive(Clone)]
pub struct SideCounts<A: Allocator>(LazyMap<usize, SideCount, WordHasher, A>);

/// A search for leaks would take a plain address, even in a vacated entry, for a pointer.
fn key(object: Object) -> usize {
    !object.address()
}

impl<A: Allocator + Default> SideCounts<A> {
    pub(super) const fn new() -> Self {
        Self(LazyMap::new())
    }

    /// An isa may claim a count that is not here, if it was copied from another object.
    pub(super) fn get(&self, object: Object) -> SideCount {
        self.0.get(&key(object)).copied().unwrap_or_default()
    }

    pub(super) fn set(&mut self, object: Object, count: SideCount) {
        let counts = self.0.to_mut();
        if count != SideCount::default() {
            if counts.try_reserve(1).is_err() {
                fatal!("out of memory: the runtime could not record the count of {object}");
            }
            counts.insert(key(object), count);
        } else if counts.remove(&key(object)).is_some() {
            shrink_if_sparse(counts);
        }
    }
}

impl<A: Allocator> Forkable for SideCounts<A> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_back_no_more_than_it_holds() {
        let (rest, taken) = SideCount::default().plus(200).deallocating().minus(128);
        assert_eq!((rest.count(), taken, rest.is_deallocating()), (72, 128, true));
        assert_eq!(rest.minus(128), (SideCount::default().deallocating(), 72));
    }

    #[test]
    fn a_saturated_count_is_pinned_for_good() {
        let full = SideCount::default().plus(MAX_COUNT);
        assert_eq!(full.minus(1).0.count(), MAX_COUNT - 1);
        let pinned = full.plus(1);
        assert_eq!(pinned.count(), MAX_COUNT);
        assert_eq!(pinned.minus(128), (pinned, 128));
        assert_eq!(pinned.plus(128), pinned);
    }
}
