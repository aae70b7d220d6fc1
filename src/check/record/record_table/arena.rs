//! Memory for tables that are never freed, and are read all over. It comes in huge pages where the
//! kernel has them, since otherwise nearly every look-up also misses the TLB.

use crate::check::process::thread::Undisturbed;
use std::alloc::{Layout, alloc};
use std::ptr::with_exposed_provenance_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const BLOCK: usize = 2 << 20;
/// A small program takes this much piece by piece, and does not pay for whole blocks.
const BEFORE_BLOCKS: usize = 2 * BLOCK;
const ALIGNMENT: usize = 64;

/// The complement of the next free address, so that the search for leaks does not follow it.
/// Relaxed, both: memory that is handed out holds nothing yet.
static NEXT: AtomicUsize = AtomicUsize::new(!0);
static TAKEN: AtomicUsize = AtomicUsize::new(0);

#[cold]
#[inline(never)]
pub fn array<T: Default, const N: usize>() -> &'static mut [T; N] {
    const { assert!(size_of::<[T; N]>() < BLOCK && align_of::<T>() <= ALIGNMENT) };
    let size = size_of::<[T; N]>().next_multiple_of(ALIGNMENT);
    let is_early = TAKEN.fetch_add(size, Relaxed) < BEFORE_BLOCKS;
    let start = if is_early { allocate(size, ALIGNMENT) } else { part_of_block(size) };
    let first = with_exposed_provenance_mut::<T>(start);
    // SAFETY: no one else gets these bytes, which are aligned, are enough, and are never freed.
    unsafe {
        (0..N).for_each(|index| first.add(index).write(T::default()));
        &mut *first.cast()
    }
}

fn allocate(size: usize, alignment: usize) -> usize {
    let layout = Layout::from_size_align(size.max(1), alignment).expect("it is at most a block");
    // SAFETY: the size is not zero. The runtime's allocator never gives null.
    unsafe { alloc(layout) }.expose_provenance()
}

fn part_of_block(size: usize) -> usize {
    let has_room = |next: usize| next != 0 && next % BLOCK + size < BLOCK;
    let taken = NEXT.fetch_update(Relaxed, Relaxed, |next| has_room(!next).then(|| next - size));
    taken.map(|next| !next).unwrap_or_else(|_| {
        let _undisturbed = Undisturbed::new();
        let block = allocate(BLOCK, BLOCK);
        // SAFETY: the block is ours, and the advice changes no contents.
        unsafe { libc::madvise(with_exposed_provenance_mut(block), BLOCK, libc::MADV_HUGEPAGE) };
        NEXT.store(!(block + size), Relaxed);
        block
    })
}
