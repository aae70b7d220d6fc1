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
    }
}
