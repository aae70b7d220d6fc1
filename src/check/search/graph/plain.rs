//! Which piece of plain memory an address lies in.

use super::allocator::Allocator;
use super::glibc;
use crate::check::process::ranges::{Ranges, Sorted};
use crate::check::process::space::Space;
use crate::sys::sanitizer::peek;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone)]
pub struct Piece {
    pub range: Range<usize>,
    /// Otherwise it is a part of a mapping, which may have blocks and objects in it.
    pub is_block: bool,
}

pub struct PlainMemory<'a> {
    space: &'a Space,
    allocator: Allocator,
    objects: &'a Sorted,
    /// What the first word of a dead object is.
    dead_classes: [usize; 2],
    /// The blocks that a walk of the heap found, other than objects.
    starts: Sorted,
    ends: Vec<usize>,
    /// Without a walk, those that the allocator was asked about, by their starts.
    asked: Option<BTreeMap<usize, usize>>,
    /// The rest of what can be written.
    pub uncharted: Vec<Range<usize>>,
}

impl<'a> PlainMemory<'a> {
    pub fn chart(
        space: &'a Space,
        objects: &'a Sorted,
        accounted_for: &Ranges,
        dead_classes: [usize; 2],
    ) -> Self {
        let allocator = Allocator::current();
        let (mut starts, mut ends, mut charted) =
            (Vec::new(), Vec::new(), Vec::from_iter(accounted_for.iter()));
        let walker = match allocator {
            Allocator::Glibc(glibc) if space.scope.is_none() => Some(glibc),
            _ => None,
        };
        let mut ahead = objects.all().iter().peekable();
        let mut add = |block: Range<usize>| {
            while ahead.next_if(|&&object| object < block.start).is_some() {}
            let holds_object = ahead.peek().is_some_and(|&&object| object < block.end);
            // SAFETY: its header is on the same page or the one before, and it is in use.
            if !holds_object && !dead_classes.contains(&unsafe { peek(block.start) }) {
                starts.push(block.start);
                ends.push(block.end);
            }
        };
        for mapping in space.writable.iter().filter(|it| !accounted_for.covers(it.range.clone())) {
            charted
                .extend(walker.into_iter().flat_map(|glibc| glibc.walk(space, mapping, &mut add)));
        }
        let charted = Ranges::from_iter(charted);
        let uncharted =
            space.writable.iter().flat_map(|it| charted.gaps(it.range.clone())).collect();
        let asked = walker.is_none().then(BTreeMap::new);
        Self {
            space,
            allocator,
            objects,
            dead_classes,
            starts: Sorted::new(starts),
            ends,
            asked,
            uncharted,
        }
    }

    /// `address` must be in no object. A block that is not yet known is found only if it `may_ask`.
    pub fn piece_at(&mut self, address: usize, may_ask: bool) -> Option<Piece> {
        let block = |range| Some(Piece { range, is_block: true });
        if let Some(index) = self.starts.floor(address).filter(|&index| address < self.ends[index])
        {
            let range = self.starts.all()[index]..self.ends[index];
            let is_stale =
                address > range.start && glibc::is_next_header(address - range.start, range.len());
            return block(range).filter(|_| !is_stale);
        }
        let next = self.uncharted.get(self.uncharted.partition_point(|part| part.end <= address));
        let part = next.filter(|part| part.contains(&address))?.clone();
        if let Some(asked) = &self.asked {
            if let Some((&start, &end)) =
                asked.range(..=address).next_back().filter(|it| address < *it.1)
            {
                return block(start..end);
            }
            if may_ask && let Some(size) = self.size_at(address) {
                if self.dead_classes.contains(&self.space.word(address)?) {
                    return None;
                }
                // For an address inside a block, some allocators give the whole block's size.
                let next_block = asked.range(address..).next().map(|(&start, _)| start);
                let next_object =
                    self.objects.all().get(self.objects.floor(address).map_or(0, |it| it + 1));
                let end = next_block
                    .into_iter()
                    .chain(next_object.copied())
                    .fold(address + size, usize::min);
                self.asked.as_mut()?.insert(address, end);
                return block(address..end);
            }
        }
        Some(Piece { range: part, is_block: false })
    }

    fn size_at(&self, address: usize) -> Option<usize> {
        let has_object = |range: Range<usize>| {
            self.objects
                .floor(range.end - 1)
                .is_some_and(|it| self.objects.all()[it] >= range.start)
        };
        self.allocator.size_at(self.space, address, has_object)
    }

    /// Where the dead object ends that begins at `address`, if its first word is `value`.
    pub fn end_of_dead_object(&self, address: usize, value: usize) -> Option<usize> {
        let dead = || self.size_at(address).map(|size| address + size);
        self.dead_classes.contains(&value).then(dead).flatten()
    }

    /// The blocks in `range` that the allocator has been asked about.
    pub fn blocks_in(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let before = self.asked.iter().filter_map(move |it| it.range(..range.start).next_back());
        let inside = self.asked.iter().flat_map(move |it| it.range(range.clone()));
        before.chain(inside).map(|(&start, &end)| start..end)
    }
}
