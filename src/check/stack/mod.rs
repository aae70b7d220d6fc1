//! Call stacks, cheap enough to take at every retain: each distinct one is stored once, and is
//! then a 32-bit number.

mod registers;
mod room;
mod rules;
mod walk;
mod word_table;

pub use room::with_room;
pub use rules::{RULES, function_start};

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use word_table::WordTable;

/// How many frames to keep.
#[derive(Clone, Copy)]
pub enum Depth {
    /// For an object's history.
    Brief = 6,
    /// For its allocation and its last release.
    Usual = 16,
    /// For the event that a finding is about.
    Full = 32,
}

/// Recursive programs have a new stack at almost every call. Past this many, new ones are cut to
/// `FRAMES_WHEN_CROWDED`, of which the program's code allows only so many.
const CROWDED: usize = 1 << 16;
const FRAMES_WHEN_CROWDED: usize = 3;

/// From a stack's hash to its index in the store. Two stacks with one 64-bit hash would share a
/// trace.
pub static DEPOT: WordTable<Vec<Box<[usize]>>> = WordTable::new(Vec::new());
/// Relaxed: it is only a gauge.
static STORED: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Debug)]
pub struct Stack(u32);

impl Stack {
    #[inline(always)]
    pub fn capture(depth: Depth) -> Self {
        let mut frames = [0; Depth::Full as usize];
        let length = walk::walk(&mut frames[..depth as usize]);
        let frames = &frames[..length];
        Self::find(frames).unwrap_or_else(|| Self::store(frames, depth))
    }

    #[inline(always)]
    fn find(frames: &[usize]) -> Option<Self> {
        DEPOT.view().get(hash(frames)).map(|index| Self(index as u32))
    }

    #[cold]
    fn store(mut frames: &[usize], depth: Depth) -> Self {
        let allowance = if matches!(depth, Depth::Full) { CROWDED + CROWDED / 8 } else { CROWDED };
        if STORED.load(Relaxed) >= allowance {
            frames = &frames[..frames.len().min(FRAMES_WHEN_CROWDED)];
        }
        Self::find(frames).unwrap_or_else(|| {
            let index = DEPOT.get_or_insert(hash(frames), |store| {
                store.push(frames.into());
                STORED.store(store.len(), Relaxed);
                store.len() as u64 - 1
            });
            Self(index as u32)
        })
    }

    /// Innermost first.
    pub fn return_addresses(self) -> Box<[usize]> {
        DEPOT.writer.lock().store[self.0 as usize].clone()
    }
}

#[inline(always)]
fn hash(frames: &[usize]) -> u64 {
    let mix = |hash: u64, &frame: &usize| {
        (hash ^ frame as u64).wrapping_mul(0xf135_7aea_2e62_a9c5).rotate_left(29)
    };
    frames.iter().fold(0, mix) | 1 << 63
}
