//! The memory of the runtime and the checks, apart from the program's.
//!
//! It is in no block and no known mapping, so the search never reads it. A program that overruns a
//! buffer is unlikely to reach it, and a report can be made while `malloc` is locked or broken.

use super::pages;
use super::table::Table;
use crate::sys::heap::or_stop;
use crate::sys::kernel;
use dlmalloc::Dlmalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::ptr::with_exposed_provenance_mut;

pub static HEAP: Table<Dlmalloc> = Table::new({
    let mut heap = Dlmalloc::new();
    heap.set_granularity(1 << 20);
    heap
});

struct PrivateHeap;

#[global_allocator]
static ALLOCATOR: PrivateHeap = PrivateHeap;

/// A large block, such as an array of the search, is a mapping of its own. So it grows with no copy,
/// and leaves no hole.
fn is_mapped(size: usize, alignment: usize) -> bool {
    const SMALLEST_PAGE: usize = 4096;
    size >= 1 << 20 && alignment <= SMALLEST_PAGE
}

// SAFETY: a block is dlmalloc's, under a lock, or a mapping, as its layout says. A failure aborts
// without unwinding.
unsafe impl GlobalAlloc for PrivateHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_mapped(layout.size(), layout.align()) {
            let start = pages::map(layout.size(), pages::READ_WRITE).unwrap_or(0);
            return or_stop(with_exposed_provenance_mut(start), layout.size());
        }
        // SAFETY: the caller's contract is dlmalloc's.
        let block = HEAP.with(|heap| unsafe { heap.malloc(layout.size(), layout.align()) });
        or_stop(block, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is that of `alloc`, and a new mapping is zeroed already.
        unsafe {
            let block = self.alloc(layout);
            if !is_mapped(layout.size(), layout.align()) {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract covers each of the three ways.
        let block = unsafe {
            match (is_mapped(layout.size(), layout.align()), is_mapped(size, layout.align())) {
                (false, false) => {
                    HEAP.with(|heap| heap.realloc(block, layout.size(), layout.align(), size))
                }
                (true, true) => {
                    let arguments =
                        [block.addr(), layout.size(), size, libc::MREMAP_MAYMOVE as usize];
                    with_exposed_provenance_mut(
                        kernel::call(libc::SYS_mremap, &arguments).unwrap_or(0),
                    )
                }
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                    moved
                }
            }
        };
        or_stop(block, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is dlmalloc's, and that of `unmap`.
        unsafe {
            match is_mapped(layout.size(), layout.align()) {
                true => pages::unmap(block.addr()..block.addr() + layout.size()),
                false => HEAP.with(|heap| heap.free(block, layout.size(), layout.align())),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_block_keeps_its_contents_as_it_grows_into_a_mapping_and_shrinks_out_of_it() {
        let mut numbers = Vec::new();
        (0..1_000_000u32).for_each(|number| numbers.push(number));
        for length in [1_000_000, 300_001, 1000] {
            numbers.truncate(length);
            numbers.shrink_to_fit();
            assert!(numbers.iter().copied().eq(0..length as u32));
        }
        for size in [1000, 3 << 20] {
            drop(std::hint::black_box(vec![1u8; size]));
            assert!(std::hint::black_box(vec![0u8; size]).iter().all(|&byte| byte == 0));
        }
    }
}
