//! From any word to the block that it may point into, in constant time.

use std::ops::Range;

/// Blocks that begin further apart than this are in different clusters.
const LONGEST_GAP: usize = 1 << 20;
/// On average.
const BLOCKS_PER_BUCKET: usize = 4;

/// Blocks that lie close together. Their span is cut into buckets of equal size.
struct Cluster {
    span: Range<usize>,
    /// The logarithm of a bucket's size.
    shift: u32,
    first_bucket: usize,
}

/// It holds no addresses, and asks for the start of a block by its place in their order.
pub struct Index {
    clusters: Vec<Cluster>,
    /// For each bucket, and for the end of each cluster, how many blocks begin before it.
    before: Vec<u32>,
}

impl Index {
    /// The blocks must be in the order of their addresses. One that was freed unseen may overlap the next,
    /// which then prevails.
    pub fn new(
        count: usize,
        start: impl Fn(usize) -> usize,
        size: impl Fn(usize) -> usize,
    ) -> Self {
        let (mut clusters, mut before, mut next) = (Vec::new(), Vec::new(), 0);
        while next < count {
            let is_last = |&at: &usize| start(at + 1) - start(at) > LONGEST_GAP;
            let last = (next..count - 1).find(is_last).unwrap_or(count - 1);
            let limit = if last + 1 < count { start(last + 1) } else { usize::MAX };
            let span = start(next)..limit.min(start(last) + size(last).max(1));
            let buckets = (last + 1 - next).div_ceil(BLOCKS_PER_BUCKET);
            let shift = span.len().div_ceil(buckets).next_power_of_two().ilog2();
            clusters.push(Cluster { span: span.clone(), shift, first_bucket: before.len() });
            for bucket in span.step_by(1 << shift) {
                while next <= last && start(next) < bucket {
                    next += 1;
                }
                before.push(next as u32);
            }
            next = last + 1;
            before.push(next as u32);
        }
        Self { clusters, before }
    }

    /// Every block lies in one of them.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.clusters.iter().map(|cluster| cluster.span.clone())
    }

    /// The last block that begins at or before `address`. It may be absent if that ends too soon.
    #[inline]
    pub fn floor(&self, address: usize, start: impl Fn(usize) -> usize) -> Option<usize> {
        let cluster =
            self.clusters.get(self.clusters.partition_point(|it| it.span.end <= address))?;
        let offset = address.checked_sub(cluster.span.start)?;
        let bucket = cluster.first_bucket + (offset >> cluster.shift);
        let (mut low, mut high) = (self.before[bucket] as usize, self.before[bucket + 1] as usize);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if start(middle) <= address { (middle + 1, high) } else { (low, middle) };
        }
        Some(low - 1)
    }
}

/// Stops nearly every word that is no pointer with one test, as the bytes of a picture need. It has
/// a bit for each mebibyte, whatever the top bits of the address, in which a program may keep flags.
pub struct Sieve(Box<[u64; Sieve::BITS / 64]>);

impl Sieve {
    const BITS: usize = 1 << 18;
    const STEP: usize = 1 << 20;

    pub fn new(ranges: impl Iterator<Item = Range<usize>>) -> Self {
        let mut words = Box::new([0; _]);
        for range in ranges {
            for step in (range.start / Self::STEP..range.end.div_ceil(Self::STEP)).take(Self::BITS)
            {
                words[step % Self::BITS / 64] |= 1 << (step % 64);
            }
        }
        Self(words)
    }

    #[inline(always)]
    pub fn passes(&self, word: usize) -> bool {
        let step = word / Self::STEP;
        self.0[step % Self::BITS / 64] >> (step % 64) & 1 != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_block_inside_a_stale_one_is_found() {
        let blocks = [4096..16 << 20, 2 << 20..3 << 20];
        let start = |at: usize| blocks[at].start;
        let index = Index::new(blocks.len(), start, |at| blocks[at].len());
        assert_eq!(
            [1 << 20, 2 << 20].map(|address| index.floor(address, start)),
            [Some(0), Some(1)]
        );
    }

    proptest! {
        #[test]
        fn every_address_in_a_block_leads_to_it(
            lengths in prop::collection::vec(((0..22u32, 0..22u32), 0..50usize), 0..60),
            noise: usize,
        ) {
            let (mut blocks, mut end) = (Vec::new(), 4096);
            for ((gap, size), odd) in lengths {
                let start = end + (1 << gap) - 1;
                blocks.push(start..start + (1 << size) - 1 + odd);
                end = start + blocks[blocks.len() - 1].len().max(1);
            }
            let start = |at: usize| blocks[at].start;
            let index = Index::new(blocks.len(), start, |at| blocks[at].len());
            let sieve = Sieve::new(index.spans());
            prop_assert!(!sieve.passes(end + Sieve::STEP));
            let edges = blocks.iter().flat_map(|it| [it.start - 1, it.start, it.end - 1, it.end]);
            for address in edges.chain([noise, noise % end]) {
                let holds = |&at: &usize| address.wrapping_sub(start(at)) < blocks[at].len().max(1);
                let found = index.floor(address, start).filter(holds);
                prop_assert_eq!(found, (0..blocks.len()).find(holds));
                prop_assert!(found.is_none() || sieve.passes(address | 0xabcd << 48));
            }
        }
    }
}
