//! The memory of the runtime and the checks, apart from the program's.
//!
//! It is in no block and no known mapping, so the search never reads it. A program that overruns a
//! buffer is unlikely to reach it, and a report can be made while `malloc` is locked or broken.

use super::table::Table;
use crate::sys::heap::or_stop;
use dlmalloc::Dlmalloc;
use std::alloc::{GlobalAlloc, Layout};

pub static HEAP: Table<Dlmalloc> = Table::new({
    let mut heap = Dlmalloc::new();
    heap.set_granularity(1 << 20);
    heap
});

struct PrivateHeap;

#[global_allocator]
static ALLOCATOR: PrivateHeap = PrivateHeap;

// SAFETY: every call goes to dlmalloc, under a lock. A failure aborts without unwinding.
unsafe impl GlobalAlloc for PrivateHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is dlmalloc's.
        let block = HEAP.with(|heap| unsafe { heap.malloc(layout.size(), layout.align()) });
        or_stop(block, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract is dlmalloc's.
        let resize = |heap: &mut Dlmalloc| unsafe {
            heap.realloc(block, layout.size(), layout.align(), size)
        };
        or_stop(HEAP.with(resize), size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is dlmalloc's.
        HEAP.with(|heap| unsafe { heap.free(block, layout.size(), layout.align()) });
    }
}
