//! A heap block's count, which is in its header because its isa must stay raw.

use super::observer::{self, Observer};
use crate::object::block::Block;
use crate::sys::alone;
use crate::sys::lock_rules::before_user_code;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed};

/// The block has had a weak reference or an association.
const HAS_SIDE_DATA: u32 = 1;
const ONE: u32 = 2;
/// From here up the count no longer moves, so the block leaks instead of dying early.
const PINNED: u32 = u32::MAX - 1;

/// Gives a fresh copy, whose header is filled in, its count of 1, and then calls `copy_captures`.
#[inline(always)]
pub(super) fn begin(block: Block, copy_captures: impl Fn()) {
    #[cold]
    #[inline(never)]
    fn observed(observer: &dyn Observer, block: Block, copy_captures: impl Fn()) {
        observer.allocated(block.object(), block.size());
        observer.copy_captures(block, &copy_captures);
    }
    // Relaxed: no other thread can reach the block yet.
    block.layout().count.store(ONE, Relaxed);
    before_user_code();
    match observer::of_lives() {
        Some(observer) => observed(observer, block, copy_captures),
        None => copy_captures(),
    }
}

pub fn is_deallocating(block: Block) -> bool {
    count(block) == 0
}

pub(super) fn count(block: Block) -> usize {
    // Relaxed: the caller has a reference or a lock, and the answer publishes nothing.
    (block.layout().count.load(Relaxed) / ONE) as usize
}

/// Applies `change` unless it gives `None`, and returns the word that it was applied to.
#[inline(always)]
fn update(block: Block, order: Ordering, change: impl Fn(u32) -> Option<u32>) -> Result<u32, u32> {
    let word = &block.layout().count;
    // Relaxed: a lone thread has no partner, and a failed exchange is tried again.
    let old = word.load(Relaxed);
    if alone::try_exchange_u32(word, old, change(old).ok_or(old)?) {
        return Ok(old);
    }
    word.fetch_update(order, Relaxed, change)
}

/// False if the block is deallocating.
#[inline(always)]
pub(super) fn increment(block: Block) -> bool {
    // Relaxed: the caller's own reference, or a lock, keeps the block alive.
    let (Ok(old) | Err(old)) =
        update(block, Relaxed, |word| (ONE..PINNED).contains(&word).then(|| word + ONE));
    old >= ONE
}

/// True if that was the last reference.
#[inline(always)]
pub(super) fn decrement(block: Block) -> bool {
    let word = &block.layout().count;
    // Acquire: pairs with the earlier owners' decrements below.
    if word.load(Acquire) == ONE {
        // Relaxed: no other thread can reach a sole owner's block.
        word.store(0, Relaxed);
        return true;
    }
    // AcqRel: publishes this owner's writes to the last one, and takes the others' if this is it.
    update(block, AcqRel, |word| (ONE..PINNED).contains(&word).then(|| word - ONE))
        .is_ok_and(|old| old < 2 * ONE)
}

pub(super) fn note_side_data(block: Block) {
    // Relaxed: the last decrement reads the same word.
    let _ =
        update(block, Relaxed, |word| (word & HAS_SIDE_DATA == 0).then_some(word | HAS_SIDE_DATA));
}

#[inline(always)]
pub(super) fn has_side_data(block: Block) -> bool {
    // Relaxed: see `note_side_data`.
    block.layout().count.load(Relaxed) & HAS_SIDE_DATA != 0
}
