//! The table of blocks: one word for each 32 bytes of address space, which describes the block from
//! `malloc` that begins there. An address leads to its word through two arrays, with no lock.
//!
//! The words lie apart from the blocks. So the program gets the allocator's own pointers, which it
//! may pass to the allocator's other functions, and an overrun does not damage the table.

use super::pages;
use crate::sys::arch::{self, ADDRESS_BITS};
use crate::sys::thread::is_only_thread;
use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

/// Of every block.
pub const ALIGNMENT: usize = 16;
/// With so much asked of the allocator, no two aligned blocks begin in one granule.
pub const LEAST_ROOM: usize = ALIGNMENT + 8;
const GRANULE: usize = 32;
/// What one leaf covers.
const REGION: usize = 1 << 20;
const FAN_OUT: usize = 1 << 14;
const _: () = assert!(REGION * FAN_OUT * FAN_OUT >= 1 << ADDRESS_BITS);

// From the bottom, a word has these flags, then the size, then the note.
const PRESENT: u64 = 1;
const FREED: u64 = 2;
const GUARDED: u64 = 4;
const IN_UPPER_HALF: u64 = 8;
const HAS_RECORD: u64 = 16;
const SIZE: u32 = 5;
const NOTE: u32 = 20;
/// In place of a size this large or larger, which is in the next word, above `PRESENT`.
const LARGE: usize = (1 << (NOTE - SIZE)) - 1;
pub const NOTE_BITS: u32 = u64::BITS - NOTE;

struct Leaf {
    words: [AtomicU64; REGION / GRANULE],
    /// A bit for each eight bytes that have held a weak variable. Relaxed, and so is the flag: the
    /// program orders a variable's use before the `free` of its memory.
    weak: [AtomicU64; REGION / 8 / 64],
    has_weak: AtomicBool,
}

type Branch = [AtomicPtr<Leaf>; FAN_OUT];

static ROOT: [AtomicPtr<Branch>; FAN_OUT] = [const { AtomicPtr::new(std::ptr::null_mut()) }; _];
/// Bounds the search for the start of a block. Relaxed: it guards no other data.
static LARGEST: AtomicUsize = AtomicUsize::new(LARGE);

/// What the checks keep with a block.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Note {
    /// Any [`NOTE_BITS`] bits.
    Bits(u64),
    /// An aligned address.
    Record(usize),
}

impl Note {
    #[inline(always)]
    fn packed(self) -> u64 {
        let (bits, kind) = match self {
            Self::Bits(bits) => (bits, 0),
            Self::Record(address) => ((address / ALIGNMENT) as u64, HAS_RECORD),
        };
        debug_assert!(bits >> NOTE_BITS == 0);
        bits << NOTE | kind
    }
}

/// A block as it was when it was looked up.
#[derive(Clone, Copy)]
pub struct Block {
    start: usize,
    word: u64,
    place: &'static AtomicU64,
}

#[inline(always)]
fn follow<T>(link: &AtomicPtr<T>) -> Option<&'static T> {
    // SAFETY: nodes are never unmapped. Acquire: pairs with `grow`.
    unsafe { link.load(Acquire).as_ref() }
}

#[cold]
fn grow<T>(link: &AtomicPtr<T>) -> Option<&'static T> {
    let start = pages::map(size_of::<T>(), pages::READ_WRITE)?;
    let node = std::ptr::with_exposed_provenance_mut(start);
    // AcqRel: pairs with `follow`. Zeroed memory is an empty node.
    if link.compare_exchange(std::ptr::null_mut(), node, AcqRel, Acquire).is_err() {
        // SAFETY: no one else has seen it.
        unsafe { pages::unmap(start..start + size_of::<T>()) };
    }
    follow(link)
}

#[inline(always)]
fn leaf_of(address: usize) -> Option<&'static Leaf> {
    let region = address / REGION;
    follow(&follow(ROOT.get(region / FAN_OUT)?)?[region % FAN_OUT])
}

#[inline(always)]
fn make_leaf(address: usize) -> Option<&'static Leaf> {
    leaf_of(address).or_else(|| {
        let link = ROOT.get(address / REGION / FAN_OUT)?;
        let link = &follow(link).or_else(|| grow(link))?[address / REGION % FAN_OUT];
        follow(link).or_else(|| grow(link))
    })
}

impl Leaf {
    #[inline(always)]
    fn word(&'static self, address: usize) -> &'static AtomicU64 {
        &self.words[address % REGION / GRANULE]
    }

    /// The block that begins in the granule of `address`.
    #[inline(always)]
    fn block(&'static self, address: usize) -> Option<Block> {
        let place = self.word(address);
        // Acquire: pairs with `insert` and `set_note`, for a thread that walks the table.
        let word = place.load(Acquire);
        let half = if word & IN_UPPER_HALF != 0 { ALIGNMENT } else { 0 };
        (word & PRESENT != 0).then_some(Block {
            start: address / GRANULE * GRANULE + half,
            word,
            place,
        })
    }
}

/// Enters a block, or changes one's size. False if there is no memory for that.
#[inline(always)]
pub fn insert(start: usize, size: usize, is_guarded: bool, note: Note) -> bool {
    debug_assert!(start.is_multiple_of(ALIGNMENT));
    let Some(leaf) = make_leaf(start) else { return false };
    if size >= LARGE {
        let Some(next) = make_leaf(start + GRANULE) else { return false };
        // Relaxed: the store below publishes it.
        next.word(start + GRANULE).store((size as u64) << 1, Relaxed);
        LARGEST.fetch_max(size, Relaxed);
    }
    let half = if start.is_multiple_of(GRANULE) { 0 } else { IN_UPPER_HALF };
    let flags = PRESENT | half | if is_guarded { GUARDED } else { 0 };
    // Release: pairs with `Leaf::block`.
    leaf.word(start).store(flags | (size.min(LARGE) as u64) << SIZE | note.packed(), Release);
    true
}

/// The block that begins at `address`, which may be any word.
#[inline(always)]
pub fn at(address: usize) -> Option<Block> {
    let block = leaf_of(address)?.block(address)?;
    let is_there = address % GRANULE == (block.word & IN_UPPER_HALF) as usize * 2;
    is_there.then_some(Block { start: address, ..block })
}

#[inline(always)]
pub fn prefetch(address: usize) {
    if let Some(leaf) = leaf_of(address) {
        arch::prefetch(leaf.word(address).as_ptr().addr());
    }
}

/// The blocks that begin in `range`, in the order of their addresses.
pub fn starting_in(range: Range<usize>) -> impl DoubleEndedIterator<Item = Block> {
    let (low, high) = (range.start, range.end.min(1 << ADDRESS_BITS));
    // The parts of `within` of that size which touch the range.
    let parts = move |within: Range<usize>, size: usize| {
        let (start, end) = (within.start.max(low), within.end.min(high));
        (start / size..end.div_ceil(size)).map(move |index| index * size..(index + 1) * size)
    };
    parts(0..high, REGION * FAN_OUT)
        .filter(|branch| follow(&ROOT[branch.start / REGION / FAN_OUT]).is_some())
        .flat_map(move |branch| parts(branch, REGION))
        .filter_map(|region| Some((leaf_of(region.start)?, region)))
        .flat_map(move |(leaf, region)| {
            parts(region, GRANULE).filter_map(|it| leaf.block(it.start))
        })
        .filter(move |block| (low..high).contains(&block.start))
}

pub fn all() -> impl Iterator<Item = Block> {
    starting_in(0..usize::MAX)
}

/// The last block that begins at or before `address`, if it may reach that far. It takes time in
/// proportion to the distance.
pub fn before(address: usize) -> Option<Block> {
    let reach = LARGEST.load(Relaxed) + crate::sys::pages::size();
    starting_in(address.saturating_sub(reach)..address.checked_add(1)?).next_back()
}

/// The block that `address` lies in.
pub fn containing(address: usize) -> Option<Block> {
    before(address).filter(|block| address < block.range().end.max(block.start + 1))
}

impl Block {
    #[inline(always)]
    pub fn start(self) -> usize {
        self.start
    }

    /// As it is now.
    #[inline(always)]
    pub fn again(self) -> Option<Self> {
        // Acquire: as in `Leaf::block`.
        let word = self.place.load(Acquire);
        ((word ^ self.word) & (PRESENT | IN_UPPER_HALF) == 0).then_some(Self { word, ..self })
    }

    /// What the program asked for.
    #[inline(always)]
    pub fn size(self) -> usize {
        let next = self.start + GRANULE;
        match (self.word >> SIZE) as usize & LARGE {
            // Relaxed: it came with the block's own word.
            LARGE => leaf_of(next).map_or(0, |leaf| (leaf.word(next).load(Relaxed) >> 1) as usize),
            size => size,
        }
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.size()
    }

    /// The program has freed it, and it is in the quarantine or a spare.
    #[inline(always)]
    pub fn is_freed(self) -> bool {
        self.word & FREED != 0
    }

    /// It has pages of its own from `guard`, and is not the allocator's.
    #[inline(always)]
    pub fn is_guarded(self) -> bool {
        self.word & GUARDED != 0
    }

    #[inline(always)]
    pub fn note(self) -> Note {
        match self.word & HAS_RECORD {
            0 => Note::Bits(self.word >> NOTE),
            _ => Note::Record((self.word >> NOTE) as usize * ALIGNMENT),
        }
    }

    /// For the block's owner.
    #[inline(always)]
    pub fn set_note(self, note: Note) {
        // Release: pairs with `Leaf::block`, and publishes the record.
        self.place.store(self.word & ((1 << NOTE) - 1) & !HAS_RECORD | note.packed(), Release);
    }

    /// For any thread. False if the block has changed since it was looked up.
    pub fn try_set_bits(self, bits: u64) -> bool {
        debug_assert!(self.word & HAS_RECORD == 0);
        let word = self.word & ((1 << NOTE) - 1) | Note::Bits(bits).packed();
        // Relaxed: the bits publish nothing.
        self.place.compare_exchange(self.word, word, Relaxed, Relaxed).is_ok()
    }

    /// Absent if it was freed already. Of two threads that free one block, only one gets it.
    #[inline(always)]
    pub fn mark_freed(self) -> Option<Self> {
        // Relaxed: the quarantine's lock orders what follows.
        let word = if is_only_thread() {
            self.place.store(self.word | FREED, Relaxed);
            self.word
        } else {
            self.place.fetch_or(FREED, Relaxed)
        };
        (word & (PRESENT | FREED) == PRESENT).then_some(Self { word: word | FREED, ..self })
    }

    /// Call before the memory goes back, since another thread may get it at once.
    #[inline(always)]
    pub fn remove(self) {
        // Relaxed: the allocator orders this before the next `insert` here.
        self.place.store(0, Relaxed);
    }
}

/// Remembers that a weak variable is at `address`.
pub fn mark_weak(address: usize) {
    if let Some(leaf) = make_leaf(address) {
        let index = address % REGION / 8;
        leaf.weak[index / 64].fetch_or(1 << (index % 64), Relaxed);
        leaf.has_weak.store(true, Relaxed);
    }
}

/// Visits and forgets the addresses in `range` that `mark_weak` was given.
#[inline(always)]
pub fn take_weak(range: Range<usize>, mut visit: impl FnMut(usize)) {
    const SPAN: usize = 64 * 8;
    let mut start = range.start;
    while start < range.end {
        let Some(leaf) = leaf_of(start).filter(|leaf| leaf.has_weak.load(Relaxed)) else {
            start = (start + 1).next_multiple_of(REGION);
            continue;
        };
        let end = range.end.min((start + 1).next_multiple_of(SPAN));
        let mask = u64::MAX >> (64 - (end - start).div_ceil(8)) << (start % SPAN / 8);
        let bits = &leaf.weak[start % REGION / SPAN];
        if bits.load(Relaxed) & mask != 0 {
            let marked = bits.fetch_and(!mask, Relaxed);
            (start..end)
                .step_by(8)
                .filter(|it| marked >> (it % SPAN / 8) & 1 != 0)
                .for_each(&mut visit);
        }
        start = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Addresses that nothing else can be given.
    fn reserve(size: usize) -> usize {
        pages::map(size + REGION, libc::PROT_NONE).unwrap().next_multiple_of(REGION)
    }

    #[test]
    fn every_address_in_a_block_leads_to_it_and_no_other_does() {
        let base = reserve(8 * REGION);
        let blocks =
            [(16, 0), (48, 17), (96, LARGE - 1), (REGION - 16, 3 * REGION), (5 * REGION, LARGE)];
        for (index, (offset, size)) in blocks.into_iter().enumerate() {
            assert!(insert(base + offset, size, false, Note::Bits(index as u64)));
        }
        for (index, (offset, size)) in blocks.into_iter().enumerate() {
            let start = base + offset;
            assert_eq!(
                at(start).map(|it| (it.size(), it.note())),
                Some((size, Note::Bits(index as u64)))
            );
            assert!(at(start ^ 16).is_none() && at(start + 8).is_none());
            assert_eq!(containing(start + size.saturating_sub(1)).map(Block::start), Some(start));
            assert!(containing(start + size.max(1)).is_none() && containing(start - 1).is_none());
        }
        let listed: Vec<_> =
            starting_in(base..base + 8 * REGION).map(|it| it.start - base).collect();
        assert_eq!(listed, blocks.map(|(offset, _)| offset));
    }

    #[test]
    fn a_block_is_freed_once() {
        let start = reserve(REGION);
        insert(start, 8, false, Note::Record(start));
        let freed = at(start).unwrap().mark_freed().unwrap();
        assert_eq!(freed.note(), Note::Record(start));
        assert!(at(start).unwrap().mark_freed().is_none());
        freed.remove();
        assert!(at(start).is_none());
    }

    #[test]
    fn weak_marks_are_taken_only_from_the_range() {
        let base = reserve(3 * REGION);
        insert(base, 3 * REGION, false, Note::Bits(0));
        let marks = [8, 16, 504, 512, 2 * REGION + 64, 2 * REGION + 72].map(|it| base + it);
        marks.into_iter().for_each(mark_weak);
        let take = |range| {
            let mut taken = Vec::new();
            take_weak(range, |address| taken.push(address));
            taken
        };
        assert_eq!(take(marks[1]..marks[5]), marks[1..5]);
        assert_eq!(take(base..base + 3 * REGION), [marks[0], marks[5]]);
    }
}
