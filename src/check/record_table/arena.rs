//! Memory for tables that are never freed, and are read all over. It comes in huge pages where the
//! kernel has them, since otherwise nearly every look-up also misses the TLB.

use std::alloc::{Layout, alloc};
use std::ptr::with_exposed_provenance_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const BLOCK: usize = 2 << 20;
/// A small program touches little of its first blocks, and should not pay for the rest.
const BLOCKS_OF_SMALL_PAGES: usize = 2;
const ALIGNMENT: usize = 64;

/// The complement of the next free address, so that the search for leaks does not follow it.
/// Relaxed, both: memory that is handed out holds nothing yet.
static NEXT: AtomicUsize = AtomicUsize::new(!0);
static BLOCKS: AtomicUsize = AtomicUsize::new(0);

#[cold]
#[inline(never)]
pub fn array<T: Default, const N: usize>() -> &'static mut [T; N] {
    const { assert!(size_of::<[T; N]>() < BLOCK && align_of::<T>() <= ALIGNMENT) };
    let size = size_of::<[T; N]>().next_multiple_of(ALIGNMENT);
    let has_room = |next: usize| next != 0 && next % BLOCK + size < BLOCK;
    let taken = NEXT.fetch_update(Relaxed, Relaxed, |next| has_room(!next).then(|| next - size));
    let start = taken.map(|next| !next).unwrap_or_else(|_| {
        let block = new_block();
        NEXT.store(!(block + size), Relaxed);
        block
    });
    let first = with_exposed_provenance_mut::<T>(start);
    // SAFETY: no one else gets these bytes, which are aligned, are enough, and are never freed.
    unsafe {
        (0..N).for_each(|index| first.add(index).write(T::default()));
        &mut *first.cast()
    }
}

fn new_block() -> usize {
    const LAYOUT: Layout = match Layout::from_size_align(BLOCK, BLOCK) {
        Ok(layout) => layout,
        Err(_) => unreachable!(),
    };
    let _undisturbed = crate::check::thread::Undisturbed::new();
    // SAFETY: the size is not zero, the runtime's allocator never gives null, and the advice
    // changes no contents.
    unsafe {
        let block = alloc(LAYOUT);
        if BLOCKS.fetch_add(1, Relaxed) >= BLOCKS_OF_SMALL_PAGES {
            libc::madvise(block.cast(), BLOCK, libc::MADV_HUGEPAGE);
        }
        block.expose_provenance()
    }
}
