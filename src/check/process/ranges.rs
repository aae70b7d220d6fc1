//! Sets of addresses.

use std::ops::Range;

/// Sorted ranges that do not touch.
#[derive(Clone, Default, Debug, PartialEq)]
pub struct Ranges(Vec<Range<usize>>);

impl FromIterator<Range<usize>> for Ranges {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(ranges: I) -> Self {
        let mut ranges = Vec::from_iter(ranges.into_iter().filter(|range| !range.is_empty()));
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            last.end = if touches { last.end.max(next.end) } else { last.end };
            touches
        });
        Self(ranges)
    }
}

impl Ranges {
    /// The parts of `range` that are in the set.
    pub fn within(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.0.partition_point(|own| own.end <= range.start);
        let overlapping = self.0[first..].iter().take_while(move |own| own.start < range.end);
        overlapping.map(move |own| own.start.max(range.start)..own.end.min(range.end))
    }

    /// The parts of `range` that are not.
    pub fn gaps(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut from = range.start;
        let stops = self.within(range.clone()).chain(std::iter::once(range.end..range.end));
        stops
            .map(move |stop| std::mem::replace(&mut from, stop.end)..stop.start)
            .filter(|gap| !gap.is_empty())
    }

    pub fn around(&self, address: usize) -> Option<Range<usize>> {
        let next = self.0.get(self.0.partition_point(|own| own.end <= address))?;
        next.contains(&address).then(|| next.clone())
    }
}

/// Sorted addresses, with a sample of them that stays in the cache while millions are searched.
pub struct Sorted {
    all: Vec<usize>,
    sample: Vec<usize>,
}

impl Sorted {
    const STRIDE: usize = 64;

    pub fn new(all: Vec<usize>) -> Self {
        Self { sample: all.iter().copied().step_by(Self::STRIDE).collect(), all }
    }

    pub fn all(&self) -> &[usize] {
        &self.all
    }

    /// The place of the last that is not above `address`.
    pub fn floor(&self, address: usize) -> Option<usize> {
        let first = self.sample.partition_point(|&it| it <= address).checked_sub(1)? * Self::STRIDE;
        let near = &self.all[first..self.all.len().min(first + Self::STRIDE)];
        Some(first + near.partition_point(|&it| it <= address) - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn a_range_splits_into_what_is_in_the_set_and_what_is_not(
            set in prop::collection::vec((0..200usize, 0..20usize), 0..20),
            (start, length) in (0..200usize, 0..100usize),
        ) {
            let has = |at: &usize| set.iter().any(|&(start, size)| (start..start + size).contains(at));
            let ranges = Ranges::from_iter(set.iter().map(|&(start, size)| start..start + size));
            let (inside, outside): (Vec<_>, Vec<_>) = (start..start + length).partition(has);
            prop_assert_eq!(Vec::from_iter(ranges.within(start..start + length).flatten()), inside);
            prop_assert_eq!(Vec::from_iter(ranges.gaps(start..start + length).flatten()), outside);
        }

        #[test]
        fn the_floor_is_that_of_a_plain_search(all in prop::collection::btree_set(0..1000usize, 0..300), at in 0..1000usize) {
            let expected = all.range(..=at).count().checked_sub(1);
            prop_assert_eq!(Sorted::new(all.into_iter().collect()).floor(at), expected);
        }
    }
}
