//! Which captures a block owns. This ABI records no layout, so we watch what the block's copy
//! helper retains, which also covers the members of C++ captures.

use super::introspect::words;
use super::records;
use crate::object::Object;
use crate::object::block::{Block, BlockLayout};
use crate::sys::fork::Forkable;
use crate::sys::stripes::{Striped, striped};
use crate::sys::table::LazyMap;
use crate::sys::tls::{ThreadState, thread_state};
use smallvec::SmallVec;
use std::cell::Cell;

/// Which of its captured words a block owns. clang lays the objects out together, but after any
/// value that is more strictly aligned, however large.
#[derive(Clone, Copy, Default)]
pub struct Owned {
    first: u32,
    /// A bit for each word from `first` on.
    bits: u64,
}

impl Owned {
    fn with(self, index: u32) -> Self {
        let first = if self.bits == 0 { index } else { self.first.min(index) };
        let bits = self.bits.unbounded_shl(self.first.saturating_sub(first));
        Self { first, bits: bits | 1u64.unbounded_shl(index - first) }
    }

    pub fn contains(self, index: u32) -> bool {
        self.bits.unbounded_shr(index.wrapping_sub(self.first)) & 1 != 0
    }
}

/// By a block's code, since all copies of one literal are laid out alike.
pub struct Layouts(LazyMap<usize, Owned>);

impl Forkable for Layouts {}

pub static LAYOUTS: Striped<Layouts> = striped!(Layouts(LazyMap::new()));

pub fn owned(block: Block) -> Owned {
    let code = block.layout().invoke.addr();
    LAYOUTS.lock(code).0.get(&code).copied().unwrap_or_default()
}

type Retained = SmallVec<[usize; 8]>;

/// Null, or the list of a `Copying` further up this thread's stack.
struct UnderWay(Cell<*mut Retained>);

// SAFETY: zero is a null pointer, and `Cell` is not `Sync`.
unsafe impl ThreadState for UnderWay {}

thread_state!(fn under_way() -> UnderWay = "arcrt_check_captures");

/// Called for each new reference.
#[inline(always)]
pub fn note_owned(object: Object) {
    // SAFETY: see `UnderWay`.
    if let Some(retained) = unsafe { under_way().0.get().as_mut() } {
        retained.push(object.address());
    }
}

/// Copying a weak capture retains its object for a moment.
#[inline(always)]
pub fn note_released(object: Object) {
    // SAFETY: see `UnderWay`.
    if let Some(retained) = unsafe { under_way().0.get().as_mut() } {
        take(retained, object.address());
    }
}

fn take(retained: &mut Retained, address: usize) -> bool {
    retained
        .iter()
        .rposition(|&it| it == address)
        .map(|index| retained.swap_remove(index))
        .is_some()
}

struct Copying {
    outer: *mut Retained,
    /// Freed without a word to us if the helper throws.
    unfinished: Option<Block>,
}

impl Drop for Copying {
    fn drop(&mut self) {
        under_way().0.set(self.outer);
        self.unfinished.inspect(|block| records::end(block.object()));
    }
}

pub fn watch(block: Block, helper: &dyn Fn()) {
    let mut retained = Retained::new();
    let outer = under_way().0.replace(&raw mut retained);
    let mut copying = Copying { outer, unfinished: Some(block) };
    helper();
    copying.unfinished = None;
    drop(copying);
    if retained.is_empty() {
        return;
    }
    let code = block.layout().invoke.addr();
    let mut layouts = LAYOUTS.lock(code);
    let owned = layouts.0.to_mut().entry(code).or_default();
    // SAFETY: the block is that large.
    let captures = unsafe { words(block.object(), size_of::<BlockLayout>()..block.size()) };
    // Each retain accounts for one capture: the same object may be captured weakly too.
    let claimed = captures.zip(0..).filter(|&((_, value), _)| take(&mut retained, value));
    *owned = claimed.fold(*owned, |owned, (_, index)| owned.with(index));
}
