//! The part of a count that is kept in a side table.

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
