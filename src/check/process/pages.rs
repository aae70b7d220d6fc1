//! Whole pages, straight from the kernel, so that they are not taken for the program's mappings.

use crate::sys::{kernel, pages};
use std::ffi::{c_int, c_long};
use std::ops::Range;

pub const READ_WRITE: c_int = libc::PROT_READ | libc::PROT_WRITE;

/// The pages that `range` touches.
pub fn around(range: Range<usize>) -> Range<usize> {
    let page = pages::size();
    range.start / page * page..range.end.next_multiple_of(page)
}

/// The pages that lie wholly in `range`.
pub fn within(range: Range<usize>) -> Range<usize> {
    let page = pages::size();
    let start = range.start.next_multiple_of(page).min(range.end);
    start..(range.end / page * page).max(start)
}

/// Zeroed and private.
pub fn map(size: usize, access: c_int) -> Option<usize> {
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    let arguments = [0, size, access as usize, kind as usize, usize::MAX];
    // SAFETY: a new mapping disturbs nothing.
    unsafe { kernel::call(libc::SYS_mmap, &arguments).ok() }
}

/// # Safety
/// Nothing may rely on what the call changes.
unsafe fn change(call: c_long, range: Range<usize>, argument: c_int) -> bool {
    // SAFETY: the caller's promise.
    unsafe { kernel::call(call, &[range.start, range.len(), argument as usize]).is_ok() }
}

/// # Safety
/// Nothing may use the pages again.
pub unsafe fn unmap(range: Range<usize>) {
    // SAFETY: the caller's promise.
    unsafe { change(libc::SYS_munmap, range, 0) };
}

/// # Safety
/// No correct code may need an access that this takes away.
pub unsafe fn protect(range: Range<usize>, access: c_int) -> bool {
    // SAFETY: the caller's promise.
    unsafe { change(libc::SYS_mprotect, range, access) }
}

/// Gives the pages back to the kernel. They read as zero afterwards.
///
/// # Safety
/// They must be private and anonymous, and their contents unwanted.
pub unsafe fn discard(range: Range<usize>) -> bool {
    // SAFETY: the caller's promise.
    unsafe { change(libc::SYS_madvise, range, libc::MADV_DONTNEED) }
}

/// Visits the start of each page of `range` that is in memory, or of which the kernel does not say.
pub fn for_each_resident(range: Range<usize>, mut visit: impl FnMut(usize)) {
    let (range, page, mut states) = (around(range), pages::size(), [0u8; 1024]);
    for first in range.clone().step_by(states.len() * page) {
        let end = range.end.min(first + states.len() * page);
        states.fill(1);
        let arguments = [first, end - first, states.as_mut_ptr().expose_provenance()];
        // SAFETY: it writes a byte for each page at most.
        let _ = unsafe { kernel::call(libc::SYS_mincore, &arguments) };
        for (start, state) in (first..end).step_by(page).zip(&states) {
            if state & 1 != 0 {
                visit(start);
            }
        }
    }
}
