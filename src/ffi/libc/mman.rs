//! The calls that map memory.

use crate::check::process::{mappings, next};
use crate::sys::pages;
use libc::{MAP_FAILED, c_int, c_void, off_t};
use std::ops::Range;

fn span(start: *mut c_void, size: usize) -> Range<usize> {
    start.addr()..start.addr().saturating_add(size).min(isize::MAX as usize).max(start.addr())
}

/// # Safety
/// As for `mmap`.
unsafe fn map(
    start: *mut c_void,
    size: usize,
    access: c_int,
    kind: c_int,
    file: c_int,
    offset: off_t,
) -> *mut c_void {
    // SAFETY: the caller's promise.
    let start = unsafe { next::mmap(start, size, access, kind, file, offset) };
    if start != MAP_FAILED {
        let is_for_data = mappings::is_for_data(access, kind, file);
        mappings::change(|table| {
            table.remove(span(start, size));
            if is_for_data {
                table.add(span(start, size));
            }
        });
    }
    start
}

super::stand_ins! {
    fn mmap(start: *mut c_void, size: usize, access: c_int, kind: c_int, file: c_int, offset: off_t) -> *mut c_void {
        map(start, size, access, kind, file, offset)
    }

    fn mmap64(start: *mut c_void, size: usize, access: c_int, kind: c_int, file: c_int, offset: off_t) -> *mut c_void {
        map(start, size, access, kind, file, offset)
    }

    /// Both CPUs pass the optional last argument as they would a named one.
    fn mremap(start: *mut c_void, size: usize, new_size: usize, flags: c_int, to: *mut c_void) -> *mut c_void {
        let resize = || next::mremap(start, size, new_size, flags, to);
        // Under the lock, since a search must find the contents in one place or the other.
        let noted = mappings::change(|table| {
            let moved = resize();
            if moved != MAP_FAILED && table.remove(span(start, size)) {
                table.add(span(moved, new_size));
                if flags & libc::MREMAP_DONTUNMAP != 0 {
                    table.add(span(start, size));
                }
            }
            moved
        });
        noted.unwrap_or_else(resize)
    }

    fn munmap(start: *mut c_void, size: usize) -> c_int {
        // First, since another thread may get these addresses at once.
        if start.addr().is_multiple_of(pages::size()) {
            mappings::change(|table| table.remove(span(start, size)));
        }
        next::munmap(start, size)
    }

    fn madvise(start: *mut c_void, size: usize, advice: c_int) -> c_int {
        let result = next::madvise(start, size, advice);
        if result == 0 {
            mappings::note_advice(span(start, size), advice);
        }
        result
    }

    fn sbrk(change: isize) -> *mut c_void {
        let end = next::sbrk(change);
        if end != MAP_FAILED && change > 0 {
            mappings::change(|table| table.add_exactly(span(end, change as usize)));
        }
        end
    }

    fn shmat(id: c_int, start: *const c_void, flags: c_int) -> *mut c_void {
        let (start, mut status) = (next::shmat(id, start, flags), std::mem::zeroed());
        if start != MAP_FAILED && libc::shmctl(id, libc::IPC_STAT, &mut status) == 0 {
            mappings::change(|table| table.add(span(start, status.shm_segsz)));
        }
        start
    }
}
