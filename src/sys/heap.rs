//! The allocator behind the runtime's own tables: the system's, with a clear end when it fails.
//! The checked build has another.

use super::inside::Inside;
use super::report::fatal;
use std::alloc::{GlobalAlloc, Layout, System};

#[cfg_attr(feature = "checked", expect(dead_code))]
struct StopsWhenExhausted;

#[cfg(not(feature = "checked"))]
#[global_allocator]
static ALLOCATOR: StopsWhenExhausted = StopsWhenExhausted;

/// Zeroed memory from `malloc`, or null, that may hold the program's pointers while only the runtime's
/// tables lead to it. The search for leaks reads it, and never reports it.
pub fn allocate_as_root(size: usize) -> *mut u8 {
    let _not_the_programs = Inside::enter();
    // SAFETY: `calloc` has no preconditions.
    unsafe { libc::calloc(1, size).cast() }
}

#[inline]
pub fn or_stop(block: *mut u8, size: usize) -> *mut u8 {
    #[cold]
    #[inline(never)]
    fn stop(size: usize) -> ! {
        fatal!("out of memory: the runtime could not allocate {size} bytes for its own tables");
    }
    if block.is_null() {
        stop(size);
    }
    block
}

// SAFETY: every call goes to `System`. A failure aborts without unwinding.
unsafe impl GlobalAlloc for StopsWhenExhausted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is `System`'s.
        or_stop(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is `System`'s.
        or_stop(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract is `System`'s.
        or_stop(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.dealloc(block, layout) }
    }
}
