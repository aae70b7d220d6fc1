//! Which captures a block owns. This ABI records no layout, so we watch what the block's copy
//! helper retains, which also covers the members of C++ captures.

use super::heap::words;
use crate::check::{records, thread};
use crate::object::Object;
use crate::object::block::{Block, BlockLayout};

/// Which of its captured words a block owns. clang lays the objects out together, but after any
/// value that is more strictly aligned, however large.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed(4))]
pub struct Owned {
    first: u32,
    /// A bit for each word from `first` on.
    bits: u64,
}

impl Owned {
    /// Takes the indexes in rising order.
    fn with(self, index: u32) -> Self {
        let first = if self.bits == 0 { index } else { self.first };
        Self { first, bits: self.bits | 1u64.unbounded_shl(index - first) }
    }

    pub fn contains(self, index: u32) -> bool {
        self.bits.unbounded_shr(index.wrapping_sub(self.first)) & 1 != 0
    }
}

/// Called for each new reference.
#[inline(always)]
pub fn note_owned(object: Object) {
    // SAFETY: it is null, or the list of a `Copying` further up this thread's stack.
    if let Some(owned) = unsafe { thread::current().captures.get().as_mut() } {
        owned.push(object.address());
    }
}

/// Copying a weak capture retains its object for a moment.
#[inline(always)]
pub fn note_released(object: Object) {
    // SAFETY: as in `note_owned`.
    if let Some(owned) = unsafe { thread::current().captures.get().as_mut() } {
        take(owned, object.address());
    }
}

fn take(owned: &mut Vec<usize>, address: usize) -> bool {
    owned.iter().rposition(|&own| own == address).map(|index| owned.swap_remove(index)).is_some()
}

struct Copying {
    outer: *mut Vec<usize>,
    /// Freed without a word to us if the helper throws.
    unfinished: Option<Block>,
}

impl Drop for Copying {
    fn drop(&mut self) {
        thread::current().captures.set(self.outer);
        self.unfinished.and_then(|block| records::end(block.object()));
    }
}

pub fn watch(block: Block, helper: &dyn Fn()) {
    let mut owned = Vec::new();
    let outer = thread::current().captures.replace(&raw mut owned);
    let mut copying = Copying { outer, unfinished: Some(block) };
    helper();
    copying.unfinished = None;
    drop(copying);
    // SAFETY: the block is that large.
    let captures = unsafe { words(block.object(), size_of::<BlockLayout>()..block.size()) };
    // Each retain accounts for one capture: the same object may be captured weakly too.
    let claimed = captures.zip(0..).filter(|&((_, value), _)| take(&mut owned, value));
    let claimed = claimed.fold(Owned::default(), |claimed, (_, index)| claimed.with(index));
    records::with(block.object(), |record| record.owned_captures = claimed);
}
