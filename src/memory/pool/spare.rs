//! The memory of pool pages.
//!
//! A request this large makes glibc merge all of its small free blocks, only to split them again
//! for the next temporaries. So a thread keeps the last two pages that left its chain.

use super::debugging::Debugging;
use crate::sys::tls::{ThreadState, thread_state};
use std::alloc::{Layout, alloc, dealloc};
use std::cell::Cell;
use std::ptr::NonNull;

pub const SIZE: usize = 4096;

#[repr(C, align(4096))]
pub struct Memory([u8; SIZE]);

struct Spare([Cell<Option<NonNull<Memory>>>; 2]);

// SAFETY: zero is `None`, and `Cell` is not `Sync`.
unsafe impl ThreadState for Spare {}

thread_state!(fn spare() -> Spare = "arcrt_spare_pages");

pub fn take() -> NonNull<Memory> {
    // SAFETY: the size is not zero, and the allocator stops the process rather than give null.
    let fresh = || unsafe { NonNull::new_unchecked(alloc(Layout::new::<Memory>())).cast() };
    spare().0.iter().find_map(Cell::take).unwrap_or_else(fresh)
}

/// # Safety
/// The memory must come from `take`, and not be used again.
pub unsafe fn give_back(memory: NonNull<Memory>) {
    // Under the debugging options a heap checker is meant to see each page go.
    match spare().0.iter().find(|place| place.get().is_none() && !Debugging::current().is_any()) {
        Some(place) => place.set(Some(memory)),
        // SAFETY: the caller's promise.
        None => unsafe { free(memory) },
    }
}

pub fn free_all() {
    // SAFETY: spare pages come from `take`, and nothing else refers to them.
    spare().0.iter().filter_map(Cell::take).for_each(|memory| unsafe { free(memory) });
}

unsafe fn free(memory: NonNull<Memory>) {
    // SAFETY: both callers pass memory from `take`.
    unsafe { dealloc(memory.as_ptr().cast(), Layout::new::<Memory>()) }
}
