//! The allocator behind the runtime's own tables: the system's, with a clear end when it fails.

use super::private_heap;
use super::report::fatal;
use std::alloc::{GlobalAlloc, Layout, System};

struct StopsWhenExhausted;

#[global_allocator]
static ALLOCATOR: StopsWhenExhausted = StopsWhenExhausted;

#[inline]
fn checked(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        fatal!("out of memory: the runtime could not allocate {size} bytes for its own tables");
    }
    block
}

// SAFETY: every call goes to `System`, or from some time on to the private heap, which takes
// `System`'s blocks too. A failure aborts without unwinding.
unsafe impl GlobalAlloc for StopsWhenExhausted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let private = private_heap::with(|heap| heap.allocate(layout, false));
        // SAFETY: the caller's contract is `System`'s.
        checked(private.unwrap_or_else(|| unsafe { System.alloc(layout) }), layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let private = private_heap::with(|heap| heap.allocate(layout, true));
        // SAFETY: the caller's contract is `System`'s.
        checked(private.unwrap_or_else(|| unsafe { System.alloc_zeroed(layout) }), layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract is that of both.
        unsafe {
            let private = private_heap::with(|heap| heap.resize(block, layout, size));
            checked(private.unwrap_or_else(|| System.realloc(block, layout, size)), size)
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is that of both.
        unsafe {
            let private = private_heap::with(|heap| heap.free(block, layout));
            private.unwrap_or_else(|| System.dealloc(block, layout))
        }
    }
}
