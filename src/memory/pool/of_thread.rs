//! Another thread's pools, for a copy of the process in which that thread does not run. A thread is
//! given by the `distance` of its thread pointer from the caller's.

use super::page::Page;
use super::stack::{PoolStack, stack};
use crate::object::Object;
use std::ops::Range;

/// Where the thread's own state of its pools is.
pub fn state(distance: usize) -> Range<usize> {
    let start = std::ptr::from_ref(stack()).addr().wrapping_add(distance);
    start..start + size_of::<PoolStack>()
}

/// Visits the object of each release that is pending there.
///
/// # Safety
/// It must be a thread of this process that does not run, or the calling one.
pub unsafe fn for_each_pending(distance: usize, mut visit: impl FnMut(Object)) {
    // SAFETY: initial-exec variables are equally far from every thread's pointer.
    let stack = unsafe { &*std::ptr::with_exposed_provenance::<PoolStack>(state(distance).start) };
    stack.parked.get().map(&mut visit);
    let pages = stack.hot.get().into_iter().flat_map(Page::with_parents);
    for page in pages.take_while(|page| page.looks_intact()) {
        page.entries().iter().flatten().copied().for_each(&mut visit);
    }
}
